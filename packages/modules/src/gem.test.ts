import { meetsRequirement } from './gem';

test.each([
  ['1.2', ['1.2', '1.2.0'], ['1.2.1', '1.2.0.rc1']],
  ['~> 1.2', ['1.2', '1.10.3'], ['1.1.9', '2.0', '2.0.0.rc1']],
  ['~> 1.2.0', ['1.2', '1.2.9'], ['1.3']],
  ['>= 1, < 2, != 1.5', ['1.0.0', '2.0.beta'], ['1.0.rc2', '1.5.0', '2']],
])('%s', (requirement, meeting, others) => {
  expect([...meeting, ...others].filter((version) => meetsRequirement(version, requirement))).toEqual(meeting);
});
