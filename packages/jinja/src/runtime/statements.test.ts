import { render, start } from '../test-rendering';

const files = {
  base: '<{% block a %}A{% block b %}B{% endblock %}{% endblock %}|{% for i in [1] %}{% block c scoped %}{% endblock %}{% endfor %}>',
  middle: "{% extends 'base' %}{% block b %}m{{ super() }}{% endblock %}",
  part: "{{ x | d('unseen') }}{% set x = 'inner' %}",
  lib: "{% set shared = [] %}{% set _private = 1 %}{% import 'part' as part %}{% macro show() %}{{ x | d('unseen') }}{% endmacro %}text",
};

describe.each([
  ['if takes the first true branch', '{% if ask(0) %}a{% elif ask(1) %}b{% else %}c{% endif %}', 'b'],
  [
    'operands are evaluated in order, and only if needed',
    '{% set l = [] %}{{ [ask(l.append(1)), l.append(2), ask(0) and l.append(3), 1 < ask(0) < l.append(4)] }}{{ l }}',
    '[None, None, 0, False][1, 2]',
  ],
  ['an inline if needs no else', "[{{ 'x' if ask(0) }}]", '[]'],
  [
    'each pass of a loop starts afresh',
    '{% set x = 0 %}{% for i in [1, 2] %}{{ x }}{% set x = ask(i) %}{% endfor %}{{ x }}',
    '000',
  ],
  [
    'a namespace carries values out',
    '{% set n = namespace(t=0) %}{% for a, (b, c) in [(1, (2, 3))] %}{% set n.t = a + ask(b) + c %}{% endfor %}{{ n.t }}',
    '6',
  ],
  [
    'the loop variable counts what the if lets through',
    "{% for i in range(5) if ask(i) is odd %}{{ loop.index, loop.revindex, loop.last, loop.previtem | d(0), loop.cycle('a', 'b') }}{% endfor %}",
    "(1, 2, False, 0, 'a')(2, 1, True, 1, 'b')",
  ],
  [
    'the if of a loop sees what the body did',
    '{% set seen = [] %}{% for i in [1, 1, 2] if ask(i) not in seen %}{% do seen.append(i) %}{{ i }}{% endfor %}',
    '12',
  ],
  [
    'break, continue and else',
    '{% for i in range(9) %}{% if ask(i) == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}{% for i in [] %}{% else %}none{% endfor %}',
    '02none',
  ],
  [
    'recursive loops',
    "{% for k, v in {'a': {'b': {} } }.items() recursive %}{{ k }}{{ loop.depth }}({{ loop(ask(v).items()) }}){% endfor %}",
    'a1(b2())',
  ],
  [
    'set, filter and with blocks',
    "{% set s | upper %}a{{ ask('b') }}{% endset %}{% filter replace('A', ask('-')) | lower %}{{ s }}{% endfilter %}{% with s = 1, t = s %}{{ s }}{{ t }}{% endwith %}{{ s }}",
    '-b1ABAB',
  ],
  [
    'macro arguments',
    "{% macro m(a, b=ask(a)) %}{{ a, b, varargs, kwargs }}{% endmacro %}{{ m(1) }}{{ m(*[1, 2, 3], **{'k': 4}) }}",
    "(1, 1, (), {})(1, 2, (3,), {'k': 4})",
  ],
  [
    'a macro sees its own file as it is now, not its caller',
    '{% macro m() %}{{ x }}{{ i is defined }}{% endmacro %}{% set x = 1 %}{% for i in [1] %}{{ m() }}{% endfor %}',
    '1False',
  ],
  ['call blocks', '{% macro m() %}<{{ caller(1) }}>{% endmacro %}{% call(n) m() %}{{ ask(n) }}{% endcall %}', '<1>'],
  [
    'an include sees variables and cannot set them',
    "{% set x = 1 %}{% include 'part' %}{% include ['no', 'part'] without context %}{% include 'no' ignore missing %}{{ x }}",
    '1unseen1',
  ],
  [
    'an import with context sees variables as they were',
    "{% set x = 1 %}{% from 'lib' import show with context %}{% import 'lib' as lib %}{% set x = 2 %}{{ show() }} {{ lib.show() }} {{ lib }}",
    '1 unseen text',
  ],
  [
    'imports without context share a module',
    "{% import 'lib' as a %}{% from 'lib' import shared as s %}{% do s.append(1) %}{{ a.shared, a._private is defined, a.part is defined }}",
    '([1], False, False)',
  ],
  [
    'inheritance',
    "a{% extends 'middle' %}dropped{% set x = 1 %}{% block b %}{{ x }}{{ super() }}{{ super.super() }}{% endblock %}{% block c %}{{ i }}{{ self.b() }}{% endblock %}",
    'a<A1mBB|11mBB>',
  ],
  [
    'autoescape',
    "{% set s = '<' %}{% autoescape true %}{% macro m() %}<{{ s }}{% endmacro %}{{ m() }}{{ s | safe ~ s }}{{ s | e | e }}{% endautoescape %}{{ s }}",
    '<&lt;<&lt;&lt;<',
  ],
  [
    'an unknown filter is harmless under a false condition',
    '{% if false %}{{ 1 | unheard_of }}{% endif %}{{ 1 | unheard_of if false else 2 }}',
    '2',
  ],
])('%s', (_, template, expected) => {
  test('with answers at hand', () => {
    expect(render(template, { files })).toBe(expected);
  });

  test('with answers that take time', async () => {
    expect((await start(template, { files, slow: true })).text).toBe(expected);
  });
});
