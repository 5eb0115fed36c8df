import { describeError, repr } from '@brine/core';
import { dumpJson, LIMITS, parseJson, parseYaml } from '..';

test('reading keeps the order of keys and the kinds of numbers', () => {
  const text =
    '\uFEFF{"b": [1.0, 1e2, -0, 20261225171644394445, NaN, -Infinity],\r\n"1": "\\u00e9\\n", "__proto__": null}';
  expect(repr(parseJson(text, 'a.json'))).toBe(
    "{'b': [1.0, 100.0, 0, 20261225171644394445, nan, -inf], '1': 'é\\n', '__proto__': None}",
  );
});

test.each([
  ['', 'a.json:1:1: expected a value, but the JSON text ends'],
  ['{"a": 1,\n}', 'a.json:2:1: expected a key in double quotes'],
  ["{'a': 1}", "Python's notation"],
  ['[True]', "a.json:1:2: expected a value; this is Python's notation"],
  ['[01]', 'expected a comma or ]'],
  ['"a\nb"', 'expected a closing quote'],
  ['"\\d"', 'no known escape'],
  ['1 2', 'text follows the end'],
  ['['.repeat(LIMITS.depth + 1), 'nested deeper'],
  ['1'.repeat(LIMITS.digits + 1), 'digits'],
])('bad text %# is refused', (text, message) => {
  expect.assertions(1);
  try {
    parseJson(text, 'a.json');
  } catch (error) {
    expect(describeError(error)).toContain(message);
  }
});

test.each([
  ['{2: 1.0, ~: .nan, true: é🌍}', {}, '{"2": 1.0, "null": NaN, "true": "\\u00e9\\ud83c\\udf0d"}'],
  ['[é, 1.0e+17]', { ensureAscii: false, separators: [',', ':'] }, '["é",1e+17]'],
  ['{b: [1], a: {}}', { indent: 1, sortKeys: true }, '{\n "a": {},\n "b": [\n  1\n ]\n}'],
  ['[1]', { indent: 0 }, '[\n1\n]'],
])('%s is written with %j as Python does', (yaml, options, expected) => {
  expect(dumpJson(parseYaml(yaml, 'a.yaml'), options)).toBe(expected);
});

test('a list that holds itself is refused', () => {
  const list = [];
  list.push(list);
  expect(() => dumpJson(list)).toThrow('nested deeper');
});
