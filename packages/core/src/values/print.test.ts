import { repr, str } from './print';
import { dict, float, tuple } from './value';

test.each([
  ['[None, True, 10]', [null, true, 10]],
  ['[1.0, -0.0, 0.0001, 1e-05, 1e+16, 1.5e+300]', [float(1), float(-0), 0.0001, 0.00001, 1e16, 1.5e300]],
  ['[inf, -inf, nan]', [Infinity, -Infinity, NaN]],
  ['18446744073709551616', 2n ** 64n],
  [`"it's"`, "it's"],
  [String.raw`'\'"'`, `'"`],
  [String.raw`'é \n\\\x1b\xa0\u200b😀'`, 'é \n\\\x1b\xa0\u200b😀'],
  [String.raw`b'a\xff\n'`, Uint8Array.of(97, 255, 10)],
  ['[(), (1,), (1, 2)]', [tuple([]), tuple([1]), tuple([1, 2])]],
  ["{'a': {1: 'b'}}", dict({ a: new Map([[1, 'b']]) })],
])('repr gives %s', (printed, value) => {
  expect(repr(value)).toBe(printed);
});

test('str leaves text bare, but not within a list', () => {
  expect([str('a'), str(['a'])]).toEqual(['a', "['a']"]);
});

test('a value that holds itself is cut short', () => {
  const list = [];
  list.push(list, dict({ a: list }));
  expect(repr(list)).toBe("[[...], {'a': [...]}]");
});
