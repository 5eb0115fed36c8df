import { Callable, Environment, LIMITS } from './index';
import { failure, render } from './test-rendering';

const doubled = (first, next) =>
  `{% set n = namespace(v=${first}) %}{% for i in range(99) %}{% set n.v = ${next} %}{% endfor %}{{ n.v }}`;

test.each([
  ["{{ 'a' * 10 ** 12 }}", 'characters'],
  ["{{ 'a'.center(10 ** 12) }}", 'characters'],
  ["{{ '%999999999d' % 1 }}", 'characters'],
  ["{{ ('a' * 10000).replace('a', 'b' * 10000) }}", 'characters'],
  ["{% for i in range(99) %}{{ 'a' * 10 ** 6 }}{% endfor %}", 'characters'],
  [doubled("'a'", 'n.v ~ n.v'), 'characters'],
  [doubled('1', '[n.v, n.v]'), 'characters'],
  [doubled('[1]', 'n.v + n.v'), 'items'],
  [doubled('3', 'n.v * n.v'), 'bits'],
  ['{{ 9 ** (9 ** 9) }}', 'bits'],
  ['{{ [1] * 10 ** 12 }}', 'items'],
  ['{{ range(10 ** 12) }}', 'items'],
  ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', `more than ${LIMITS.recursion} deep`],
  ["{% include 'itself' %}", `more than ${LIMITS.recursion} deep`],
  ['{% set a, b = [], [] %}{% do a.append(a), b.append(b) %}{{ a == b }}', 'too deeply nested'],
])('%s is refused', async (template, message) => {
  const error = await failure(template, { files: { itself: "{% extends 'itself' %}" } });
  expect(error.message).toContain(message);
  expect(error.place.line).toBe(1);
  expect(error.trail.length).toBeLessThan(25);
});

test('deep or endless syntax is refused without overflowing the stack', async () => {
  expect((await failure(`{{ ${'('.repeat(9999)}${')'.repeat(9999)} }}`)).message).toContain('nested more than');
  expect((await failure('{% if 1 %}'.repeat(9999))).message).toContain('nested more than');
  expect((await failure(`{{ 1${' + 1'.repeat(30000)} }}`)).message).toContain('too long');
});

test('recursion within the limit works', () => {
  expect(render('{% macro m(n) %}{{ m(n - 1) if n else "end" }}{% endmacro %}{{ m(200) }}')).toBe('end');
});

describe('computing time', () => {
  let now = 0;
  const pass = () => (now += LIMITS.computeSeconds / 4);
  beforeEach(() => jest.spyOn(process, 'uptime').mockImplementation(() => now));
  afterEach(() => jest.restoreAllMocks());

  function loopOver(work) {
    const environment = new Environment();
    const template = environment.parse('{% for i in range(9) %}{% do work() %}{% endfor %}done', 'main');
    return environment.render(template, { globals: new Map([['work', new Callable('work', work)]]) });
  }

  test('is limited, also across suspensions', async () => {
    expect(() => loopOver(pass)).toThrow('seconds of computing');
    await expect(loopOver(() => Promise.resolve(pass()))).rejects.toThrow('seconds of computing');
  });

  test('leaves out time spent waiting', async () => {
    expect((await loopOver(() => Promise.resolve().then(pass))).text).toBe('done');
  });
});

test('nothing of JavaScript can be reached', () => {
  const subjects =
    "['', 1, 1.0, [], (), {}, none, range, range(1), namespace(), cycler(1), m, loop, ''.split, lib, self]";
  const names = "'constructor __proto__ prototype toString call typeName render page body'.split()";
  const template = `{% import 'lib' as lib %}{% macro m() %}{% endmacro %}
    {%- for name in ${names} %}{% for subject in ${subjects} -%}
      {{ name if subject[name] is defined }}
      {{- name if subject | attr(name) is defined }}
    {%- endfor %}{{ name if name is filter or name is test }}{% endfor -%}
    {{ process is defined or constructor is defined or globalThis is defined }}`;
  expect(render(template, { files: { lib: '' } })).toBe('False');
});
