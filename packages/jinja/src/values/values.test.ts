import { render } from '../test-rendering';

test.each([
  ['7 / 2, 4 / 2, -7 // 2, -7 % 3, 7.5 // 2, 7 % -2.5, 0 * -1, true + true', '(3.5, 2.0, -4, 2, 3.0, -0.5, 0, 2)'],
  [
    '2 ** 53 + 1, 2 ** 64 // 3, -(2 ** 64) % 7, 10 ** 30 / 7, 2 ** 64 - 2 ** 64',
    '(9007199254740993, 6148914691236517205, 5, 1.4285714285714285e+29, 0)',
  ],
  ['2 ** -1, 10 ** -5, 2.0 ** 3, -2 ** 2, 2 ** 3 ** 2, (-1) ** (10 ** 30)', '(0.5, 1e-05, 8.0, 4, 64, 1)'],
  ["'ab' * 2, 'x' * false, [1] * 2, (1,) + (2,), 1 ~ none ~ [true]", "('abab', '', [1, 1], (1, 2), '1None[True]')"],
])('arithmetic: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  ["1 == 1.0, [1] == (1,), {'a': 1} == {'a': true}, [2018, 3] < [3007], 1 < 2 < 2", '(True, False, True, True, False)'],
  ["'b' in 'abc', 1.0 in {1: 2}, 3 not in range(3), 'a' in {'a': 1}.keys()", '(True, True, True, True)'],
  ["0 or '' or [], 1 and 'x', not {}, not range(0), not ([] | select)", "([], 'x', True, True, False)"],
])('comparison: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "'a😀b'[1], 'a😀b'[::-1], 'a😀b' | length, [1, 2, 3][-2:], (1, 2, 3)[::2], range(10)[7:1:-3]",
    "('😀', 'b😀a', 3, [2, 3], (1, 3), range(7, 1, -3))",
  ],
  [
    "{'items': 1}['items'], {'items': 1}.items() | list, {'a': [[5]]}.a.0.0, {(1, 2): 3}[1, 2]",
    "(1, [('items', 1)], 5, 3)",
  ],
  ["{1: 'a', 1.0: 'b', true: 'c', '__proto__': 1}", "{1: 'c', '__proto__': 1}"],
  [
    "{'a': 1}.keys(), {'a': 1}.values(), {'a': 1}.items(), range(3), [missing]",
    "(dict_keys(['a']), dict_values([1]), dict_items([('a', 1)]), range(0, 3), [Undefined])",
  ],
])('items: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  ["'a' + 1", "cannot use '+' on str and int"],
  ['1 // 0', 'division by zero'],
  ["'8' < 9", 'cannot order'],
  ['{[1]: 2}', "cannot be a mapping's key"],
  ["1 in 'a'", 'expected a string'],
  ['5[1:]', 'cannot slice'],
  ['[1] | select | length', 'has no length'],
  ["'a'()", 'cannot be called'],
])('refuses %s', (expression, message) => {
  expect(() => render(`{{ ${expression} }}`)).toThrow(message);
});
