import { render } from '../test-rendering';

test.each([
  [
    "'a\\n\\nb\\n' | indent(2), 'a\\n\\nb' | indent('> ', true, true), 5 | center(3), ' a ' | trim",
    "('a\\n\\n  b\\n', '> a\\n> \\n> b', ' 5 ', 'a')",
  ],
  [
    "'one-two (three' | title, 'aB' | capitalize, 'a b_c, d' | wordcount, 1 | replace(1, 2), '%s=%d' | format('a', 1)",
    "('One-Two (Three', 'Ab', 3, '2', 'a=1')",
  ],
  [
    "'foo bar baz qux' | truncate(9), 'foo bar baz qux' | truncate(9, true), 'foo bar baz' | truncate(9)",
    "('foo...', 'foo ba...', 'foo bar baz')",
  ],
])('text filters: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "'0x1f' | int(base=16), ' 1_0 ' | int, '2.9' | int, 'x' | int(7), none | int, '9007199254740993' | int, '1e3' | float, 'x' | float",
    '(31, 10, 2, 7, 0, 9007199254740993, 1000.0, 0.0)',
  ],
  [
    "2.5 | round, 2.675 | round(2), 25 | round(-1), 2.1 | round(0, 'ceil'), -3 | abs, 1500 | filesizeformat, 1048576 | filesizeformat(true)",
    "(2.0, 2.67, 20, 3.0, 3, '1.5 kB', '1.0 MiB')",
  ],
])('number filters: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "missing | default(1), '' | d(1), '' | d(1, true), 'ab' | first, [1, 2] | last, [] | first is defined",
    "(1, '', 1, 'a', 2, False)",
  ],
  [
    "range(5) | batch(2, 0) | list, range(5) | slice(3, 0) | list, 'ab' | reverse, [1, 2] | reverse | list, {'a': 1} | items | list",
    "([[0, 1], [2, 3], [4, 0]], [[0, 1], [2, 3], [4, 0]], 'ba', [2, 1], [('a', 1)])",
  ],
  [
    "['b', 'A', 'a'] | sort, ['b', 'A', 'a'] | unique | list, ['b', 'C'] | max, {'b': 1, 'A': 2} | dictsort(by='value')",
    "(['A', 'a', 'b'], ['b', 'A'], 'C', [('b', 1), ('A', 2)])",
  ],
  [
    "[{'n': 'b', 'k': 2}, {'n': 'A', 'k': 1}, {'n': 'a', 'k': 2}] | sort(true, attribute='k,n') | join(',', 'n')",
    'b,a,A',
  ],
  [
    "[{'n': 'b', 'k': 2}, {'n': 'A', 'k': 1}, {'n': 'a', 'k': 2}] | groupby('n') | map(attribute='grouper') | list",
    "['A', 'b']",
  ],
  ["[{'n': 'b', 'k': 2}, {'n': 'A', 'k': 1}, {'n': 'a', 'k': 2}] | selectattr('k', '>', 1) | sum('k')", '4'],
  [
    "[0, 1, 2] | reject('odd') | map('string') | list, none | select | list, [{}] | map(attribute='a.b', default=1) | list",
    "(['0', '2'], [], [1])",
  ],
  ["[{'a': 1}, {}] | selectattr('a') | map(attribute='a') | first", '1'],
])('sequence filters: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  ['\'<a & "b">\' | e', '&lt;a &amp; &#34;b&#34;&gt;'],
  ["'<p>a  <!-- <b> -->&amp; &#x41;</p>' | striptags, {'a': '<', 'b': none} | xmlattr", "('a & A', ' a=\"&lt;\"')"],
  ["{'b': [1.0, none], 'a': \"<é'\"} | tojson", '{"a": "\\u003c\\u00e9\\u0027", "b": [1.0, null]}'],
  ["'a b/é' | urlencode, {'a b': '/'} | urlencode", "('a%20b/%C3%A9', 'a+b=%2F')"],
  [
    "'(see www.example.com), or me@example.org.' | urlize",
    '(see <a href="https://www.example.com" rel="noopener">www.example.com</a>), or <a href="mailto:me@example.org">me@example.org</a>.',
  ],
])('markup filters: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test('outside autoescape, escaped text is an ordinary string and not Markup', () => {
  expect(render("{{ ['<' | e, 1 | tojson] }}")).toBe("['&lt;', '1']");
});

test.each([
  [
    "true is number, true is integer, 1.0 is float, {} is sequence, {}.keys() is sequence, 'a' is iterable, range is callable",
    '(True, False, True, True, False, True, True)',
  ],
  [
    "9 is divisibleby 3, 2 is even, 1 is not sameas true, 1 is in [1], 'a' is lower, 'trim' is filter, 'trim' is test",
    '(True, True, True, True, True, True, False)',
  ],
])('tests: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  [
    "range(5, 0, -2) | list, dict([(1, 2)], a=3), dict.fromkeys('ab'), namespace(a=1).a, cycler(1, 2).next(), joiner()()",
    "([5, 3, 1], {1: 2, 'a': 3}, {'a': None, 'b': None}, 1, 1, '')",
  ],
])('globals: %s', (expression, expected) => {
  expect(render(`{{ ${expression} }}`)).toBe(expected);
});

test('random picks one of the items, and lipsum makes paragraphs of the asked length', () => {
  expect(render('{{ [1, 2] | random }}')).toMatch(/^[12]$/);
  expect(render('{{ lipsum(2, min=3, max=4) }}')).toMatch(/^<p>\w+ \w+ \w+\.<\/p>\n<p>\w+ \w+ \w+\.<\/p>$/);
});

test.each([
  ["[{'a': 1}, {}] | selectattr('a') | list", "has no key 'a'"],
  ["[1] | map('uper') | list", "did you mean 'upper'?"],
  ['missing | int', "'missing' is undefined"],
  ['1 | indent', 'expected a string'],
  ['[1] | dictsort', 'expected a mapping'],
])('refuses %s', (expression, message) => {
  expect(() => render(`{{ ${expression} }}`)).toThrow(message);
});
