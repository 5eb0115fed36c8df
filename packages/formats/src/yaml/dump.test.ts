import { dumpYaml, parseYaml } from '..';

const dump = (yaml, options) => dumpYaml(parseYaml(yaml, 'a.yaml'), options);

test.each([
  [true, '{b: [1, {c: null}], a: {d: [x]}, e: []}\n'],
  [false, 'b:\n- 1\n- c: null\na:\n  d:\n  - x\ne: []\n'],
  [null, 'b:\n- 1\n- {c: null}\na:\n  d: [x]\ne: []\n'],
])('flow: %s', (flow, expected) => {
  expect(dump('{b: [1, {c: ~}], a: {d: [x]}, e: []}', { flow })).toBe(expected);
});

test.each([
  "['yes', '1.0', '0644', '12:30', '2024-05-01', '', '=', y]",
  "['a: b', 'a #b', '*x', it's, 'a,b', 'http://h/p', ' pad', é]",
  '["a\\tb", "\\U0001F30D", "\\e", "a \\nb"]',
  '[1.0, 1.0e+17, -.inf, .nan, 100000000000000000000, true]',
  '- &id001 [1]\n- *id001',
  "a: 'one\n\n  two\n\n  '\nb: []",
  "? 'two\n\n  lines'\n: []",
  'a: !!binary |\n  aGk=',
  'word',
])('writes %j as it reads', (text) => {
  expect(dump(text)).toBe(`${text}\n`);
});

test('a line folds at the first chance past the width', () => {
  expect(dump('a: one two three four five', { flow: false, width: 12 })).toBe('a: one two three\n  four five\n');
  expect(dump('[1000, 1001, 1002, 1003]', { width: 12 })).toBe('[1000, 1001, 1002,\n  1003]\n');
});

test('options', () => {
  expect(dump('{b: {é: 1}, a: 2}', { flow: false, sortKeys: true, indent: 4, allowUnicode: false })).toBe(
    'a: 2\nb:\n    "\\xE9": 1\n',
  );
  expect(dump('{b: 1, 1: 2}', { sortKeys: true, explicitStart: true, explicitEnd: true })).toBe(
    '--- {b: 1, 1: 2}\n...\n',
  );
});
