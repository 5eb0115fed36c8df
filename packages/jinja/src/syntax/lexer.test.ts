import { render } from '../test-rendering';

test.each([
  ['a \n{{- 1 -}} \n b {#- c -#} d', {}, 'a1bd'],
  ['a\n  {% if 1 %}\n  b\n  {# c #}\n  {%+ endif +%}\nd\n', {}, 'a\n  \n  b\n  \n  \nd'],
  ['a\n  {% if 1 %}\n  b\n  {# c #}\n  {%+ endif +%}\nd\n', { trimBlocks: true }, 'a\n    b\n    \nd'],
  [
    'a\n  {% if 1 %}\n  b\n  {# c #}\n  {%+ endif +%}\nd\n',
    { trimBlocks: true, lstripBlocks: true, keepTrailingNewline: true },
    'a\n  b\n  \nd\n',
  ],
  ['a\r\nb\rc\r\n', {}, 'a\nb\nc'],
  ["a\n{{ 'b\nc' }}", { newlineSequence: '\r\n' }, 'a\r\nb\r\nc'],
  ['{% raw -%} {{ a }}{% if %} {%- endraw %}', {}, '{{ a }}{% if %}'],
  ["{{ {'a': {'b': '}}'}} }}", {}, "{'a': {'b': '}}'}}"],
  ["{{ '\\s\\x41\\u00e9\\101\\'' \"b\" }}", {}, "\\sAéA'b"],
  ['{{ 1_000, 0x1f, 0o17, 0b11, 1e3, 2.50 }}', {}, '(1000, 31, 15, 3, 1000.0, 2.5)'],
  ['{% set é = 1 %}{{ é }}', {}, '1'],
  [
    '<% if 1 %>${ {1: 2}[1] }{{ a }}<% endif %>',
    { blockStartString: '<%', blockEndString: '%>', variableStartString: '${', variableEndString: '}' },
    '2{{ a }}',
  ],
  [
    '  % for i in [1,\n 2]:\n{{ i }} % 2 ## note\n% endfor',
    { lineStatementPrefix: '%', lineCommentPrefix: '##' },
    '1 % 2\n2 % 2\n',
  ],
])('%j with %j', (template, options, expected) => {
  expect(render(template, options)).toBe(expected);
});

test.each([{ newlineSequence: 'x' }, { blockStartString: '{{' }, { commentEndString: '' }])('refuses %j', (options) => {
  expect(() => render('', options)).toThrow(/must/);
});
