import { parseSelections } from './selections';

test.each(['\n', '\r\n', '\r', ' \n'])('lines may end in %j', (end) => {
  expect(parseSelections(['# Ours', 'app app/on boolean true', ''].join(end), 'answers')).toEqual([
    { owner: 'app', question: 'app/on', type: 'boolean', value: 'true' },
  ]);
});

test('a line that is no selection is named', () => {
  expect(() => parseSelections('app app/on\n', 'answers')).toThrow("in answers, 'app app/on' is not");
});
