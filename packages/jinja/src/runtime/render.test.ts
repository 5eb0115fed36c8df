import { BrineError, describeError } from '@brine/core';
import { failure, render, start } from '../test-rendering';

describe.each([false, true])('errors (suspending: %s)', (slow) => {
  test('give the place, the line and the way there', async () => {
    const files = {
      part: "\n{% from 'lib' import greet %}{{ greet({'name': ask(1)}) }}",
      lib: '{% macro greet(user) %}\n  {{ ask(user).nmae }}\n{% endmacro %}',
    };
    expect(describeError(await failure("{{ ask(1) }}\n\n{% include 'part' %}", { files, slow })).split('\n')).toEqual([
      "lib:2:16: this dict has no key 'nmae'; did you mean 'name'?",
      '      {{ ask(user).nmae }}',
      '                   ^',
      "  macro 'greet' called from part:2",
      '  included from main:3',
    ]);
  });

  test('leave finished calls out of the trail', async () => {
    const error = await failure("{% macro m() %}{{ ask(1) }}{% endmacro %}{{ m() }}\n{% import 'no' as x %}", { slow });
    expect(error).toMatchObject({ message: "cannot find the template 'no'", place: { line: 2 }, trail: [] });
  });

  test('from a filter get its place, unless they have their own', async () => {
    const throwing = (details) => () => {
      const error = new BrineError('no', details);
      if (slow) return Promise.reject(error);
      throw error;
    };
    const place = { file: 'other', line: 9 };
    const filters = new Map([
      ['bare', throwing()],
      ['placed', throwing({ place })],
    ]);
    expect((await failure('{{ 1 | bare }}', { filters })).place).toEqual({ file: 'main', line: 1, column: 8 });
    expect(await failure('{{ 1 | placed }}', { filters })).toMatchObject({ place, trail: ['reached from main:1'] });
  });
});

describe('undefined values', () => {
  const uses = ['{{ x }}', '{{ 1 if x else "" }}', '{% for i in x %}{% endfor %}', '{{ "" ~ x }}', '{{ 1 if x == 1 }}'];

  test.each(uses)('%s fails unless they are allowed', (template) => {
    expect(() => render(template)).toThrow("'x' is undefined");
    expect(render(template, { allowUndefined: true })).toBe('');
  });

  test.each(['{{ x.y }}', '{{ x + 1 }}', '{{ x() }}'])('%s fails even then', (template) => {
    expect(() => render(template, { allowUndefined: true })).toThrow("'x' is undefined");
  });

  test('suggest a variable in scope', () => {
    expect(() => render('{% for item in [1] %}{{ itme }}{% endfor %}')).toThrow("did you mean 'item'?");
  });
});

test.each([
  ['m(1, 2)', 'takes at most 1'],
  ['m(nmae=1)', "did you mean 'name'?"],
  ['m(1, name=1)', "given 'name' twice"],
  ['m()', "without its argument 'name'"],
])('a macro refuses %s', (call, message) => {
  expect(() => render(`{% macro m(name) %}{{ name }}{% endmacro %}{{ ${call} }}`)).toThrow(message);
});

describe('origins', () => {
  async function originOf(needle, template, setup = {}) {
    const rendered = await start(template, setup);
    const { place, trail } = rendered.originOf(rendered.text.indexOf(needle));
    return [`${place.file}:${place.line}:${place.column}`, ...trail];
  }

  test('of literal text are exact, and of printed text are the expression', async () => {
    const template = '{# a\n #}{% for i in [1, 2] %}\n  key{{ i }}: {{ "x\\ny" }}{% endfor %}';
    expect(await originOf('ey2', template)).toEqual(['main:3:4']);
    expect(await originOf('y\n', template)).toEqual(['main:3:18']);
  });

  test('allow for longer line endings', async () => {
    expect(await originOf('d', 'a\nb\ncd', { newlineSequence: '\r\n' })).toEqual(['main:3:2']);
  });

  test('lead through includes, macros and indentation', async () => {
    const files = { part: '{% macro m() %}a\nb: here\n{% endmacro %}\nkey: {{ m() | indent(4) }}' };
    expect(await originOf('here', 'x\n{% include "part" %}', { files, slow: true })).toEqual([
      'part:2:4',
      "macro 'm' called from part:4",
      'included from main:2',
    ]);
  });

  test("stop at a filter that changed a macro's text", async () => {
    expect(await originOf('A', '{% macro m() %}a{% endmacro %}\n{{ m() | upper }}')).toEqual(['main:2:10']);
  });
});
