import fc from 'fast-check';
import { callsIn, statesIn } from './mentions';

const briefly = (mentions) => mentions.map(({ name, line }) => `${line} ${name}`);

it('finds calls in tags, and none in comments, raw text or plain text', () => {
  const text = `salt['in.text']() {# salt['in.comment']() #}
{% raw %}{{ salt['in.raw']() }}{% endraw %}
{% set x = salt["a.b"](
  salt.c.d(1), opts.salt.e.f(), salt[name]) %}
{{salt "g.h" 1}}`;
  expect(briefly(callsIn(text))).toEqual(['3 a.b', '4 c.d', '5 g.h']);
});

it('finds state functions in each form, and none in data', () => {
  const text = `include:
  - not.state
{% load_yaml as data %}
key:
  not.state:
    - x: 1
{% endload %}
one: a.b  # A comment.
{{ two }}:
  c.d:
    {{ more_arguments() }}
    - context:
        not.state: 1
    - contents: |
        not.state
{%- if x %}
  e:
  - f
{%- endif %}
  g.{{ fun }}: []
extend:
  three:
    h.i: []
data:
  example.com:
    port: 80
`;
  expect(briefly(statesIn(text))).toEqual(['8 a.b', '10 c.d', '17 e.f', '23 h.i']);
  expect(briefly(statesIn(text.replaceAll('\n', '\r\n')))).toEqual(['8 a.b', '10 c.d', '17 e.f', '23 h.i']);
  expect(briefly(statesIn(text)[1].args)).toEqual(['12 context', '14 contents']);
});

it('gives only lines that the text has, whatever it holds', () => {
  const pieces = [
    '{{',
    '}}',
    '{%',
    '%}',
    '{#',
    '#}',
    ' raw ',
    ' endraw ',
    ' set x ',
    '\n',
    '  ',
    '- ',
    'a.b',
    ':',
    "salt['c.d']",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(''));
  const property = fc.property(texts, (text) => {
    const lines = text.split('\n');
    for (const { name, line } of callsIn(text)) expect(lines[line - 1]).toContain(name);
    for (const { line } of statesIn(text)) expect(line).toBeLessThanOrEqual(lines.length);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
