import { render } from '../test-rendering';

test.each([
  [
    "' a  b c '.split(), ' a  b c '.split(none, 1), 'a,b,,c'.split(','), 'a.b.c'.rsplit('.', 1), 'a b c'.rsplit(maxsplit=1)",
    "(['a', 'b', 'c'], ['a', 'b c '], ['a', 'b', '', 'c'], ['a.b', 'c'], ['a b', 'c'])",
  ],
  [
    "'a\\r\\nb\\n'.splitlines(), 'a\\r\\nb\\n'.splitlines(true), 'a=b=c'.partition('='), 'abc'.rpartition('=')",
    "(['a', 'b'], ['a\\r\\n', 'b\\n'], ('a', '=', 'b=c'), ('', '', 'abc'))",
  ],
  [
    "'xyaxy'.lstrip('yx'), ' a\\n'.strip(), 'a😀'.rstrip('😀'), 'a.conf'.removesuffix('.conf'), 'ab'.removeprefix('a')",
    "('axy', 'a', 'a', 'a', 'b')",
  ],
  [
    "'aaa'.replace('a', '$&', 2), 'ab'.replace('', '-'), '-'.join({'a': 1, 'b': 2}), 'a\\tb'.expandtabs(4)",
    "('$&$&a', '-a-b-', 'a-b', 'a   b')",
  ],
  [
    "'😀ab'.find('b'), 'aba'.rfind('a', 0, -1), 'aaa'.count('aa'), 'ab'.startswith(('x', 'a')), 'ab'.endswith('a', 0, 1)",
    '(2, 0, 1, True, True)',
  ],
  [
    "\"they're up\".title(), 'aB'.swapcase(), 'aB'.capitalize(), 'Straße'.casefold()",
    "(\"They'Re Up\", 'Ab', 'Ab', 'strasse')",
  ],
  [
    "'a'.center(4, '*'), 'ab'.center(5), 'a'.ljust(3), 'a'.rjust(3, '0'), '-1'.zfill(4)",
    "('*a**', '  ab ', 'a  ', '00a', '-001')",
  ],
  [
    "'12'.isdigit(), ''.isalpha(), 'a1'.islower(), 'A b'.istitle(), ' '.isspace(), '_a'.isidentifier()",
    '(True, False, True, False, True, True)',
  ],
  ["'abc'.translate(''.maketrans('a', 'x', 'c'))", 'xb'],
])('strings: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "'é'.encode(), 'é'.encode().hex(), 'é'.encode('ascii', 'replace'), 'é a'.encode().upper().split(), 'é'.encode().decode('latin-1')",
    "(b'\\xc3\\xa9', 'c3a9', b'?', [b'\\xc3\\xa9', b'A'], 'Ã©')",
  ],
])('bytes: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  ['[3, 1]', 'append(2)', 'None [3, 1, 2]'],
  ['[3, 1]', "extend('ab')", "None [3, 1, 'a', 'b']"],
  ['[3, 1]', 'insert(-1, 0)', 'None [3, 0, 1]'],
  ['[3, 1]', 'remove(1)', 'None [3]'],
  ['[3, 1]', 'pop()', '1 [3]'],
  ['[3, 1]', 'pop(0)', '3 [1]'],
  ['[3, 1]', 'sort()', 'None [1, 3]'],
  ['[3, 1]', 'reverse()', 'None [1, 3]'],
  ['[3, 1]', 'clear()', 'None []'],
  ['[3, 1]', 'index(1)', '1 [3, 1]'],
  ['[3, 1]', 'count(3.0)', '1 [3, 1]'],
  ["{'a': 1, 'b': none}", "update({'c': 2}, a=0)", "None {'a': 0, 'b': None, 'c': 2}"],
  ["{'a': 1, 'b': none}", 'update([(1, 2)])', "None {'a': 1, 'b': None, 1: 2}"],
  ["{'a': 1, 'b': none}", "pop('a')", "1 {'b': None}"],
  ["{'a': 1, 'b': none}", "pop('z', 0)", "0 {'a': 1, 'b': None}"],
  ["{'a': 1, 'b': none}", 'popitem()', "('b', None) {'a': 1}"],
  ["{'a': 1, 'b': none}", "setdefault('b', 1)", "None {'a': 1, 'b': None}"],
  ["{'a': 1, 'b': none}", "setdefault('c', [])", "[] {'a': 1, 'b': None, 'c': []}"],
  ["{'a': 1, 'b': none}", "get('b', 1)", "None {'a': 1, 'b': None}"],
  ["{'a': 1, 'b': none}", 'copy().clear()', "None {'a': 1, 'b': None}"],
  ["{'a': 1, 'b': none}", 'clear()', 'None {}'],
])('%s.%s shows through another reference', (value, call, expected) => {
  expect(render(`{% set a = ${value} %}{% set b = a %}{{ a.${call} }} {{ b }}`)).toBe(expected);
});

test.each([
  ["','.join([1])", 'expected a string'],
  ["'a'.split('')", 'separator cannot be empty'],
  ['[].pop()', 'cannot pop'],
  ["{}.pop('a')", "has no key 'a'"],
  ['(1,).append(2)', "has no attribute 'append'"],
  ["'é'.encode('latin-1').decode()", 'not valid utf8'],
  ["'a'.split(seps=',')", "did you mean 'sep'?"],
  ["'a'.replace('a')", "needs the argument 'new'"],
])('refuses %s', (expression, message) => {
  expect(() => render(`{{ ${expression} }}`)).toThrow(message);
});
