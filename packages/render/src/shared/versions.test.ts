import { compareVersions } from './versions';

test.each([
  ['1.9', '1.10'],
  ['1.0', '1.0.1'],
  ['1.0a', '1.0b'],
  ['1.0-2', '1.0-10'],
  ['99999999', '100000000'],
])('%s comes before %s', (older, newer) => {
  expect([compareVersions(older, newer), compareVersions(newer, older)]).toEqual([-1, 1]);
});

test('leading zeros count for nothing', () => {
  expect(compareVersions('1.02', '1.2')).toBe(0);
});
