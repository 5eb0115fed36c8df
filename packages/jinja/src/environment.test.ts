import { str } from '@brine/core';
import { Callable, Environment, TemplateObject } from './index';
import { render, start } from './test-rendering';

test('one template serves renders that overlap, each with its own state', async () => {
  const environment = new Environment({
    filters: new Map([['tag', (value, _args, _kwargs, { state }) => Promise.resolve(`${state}${value}`)]]),
    tests: new Map([['wanted', (value) => Promise.resolve(value !== 2)]]),
  });
  const template = environment.parse("{{ [1, 2, 3] | select('wanted') | map('tag') | join(' ') }}", 'main');
  const results = await Promise.all(['a', 'b'].map((state) => environment.render(template, { state })));
  expect(results.map(({ text }) => text)).toEqual(['a1 a3', 'b1 b3']);
});

test('a long loop can suspend on every pass', async () => {
  const { text } = await start('{% for i in range(20000) %}{{ ask("x") }}{% endfor %}', { slow: true });
  expect(text).toBe('x'.repeat(20000));
});

test("a dialect's filter replaces a built-in, and gets lists for views and generators", () => {
  const filters = new Map([['first', (value, args, kwargs) => [value, ...args, ...kwargs.values()]]]);
  expect(render('{{ {1: 2}.keys() | first(range(1), k=[3] | select) }}', { filters })).toBe('[[1], [0], [3]]');
});

test("a dialect's tags import, capture and pass through", () => {
  const convert = ({ text }) => text.split(',');
  const tags = new Map([
    ['import_list', { form: 'import', convert }],
    ['load_list', { form: 'capture', end: 'endload', convert }],
    ['timed', { form: 'section', end: 'endtimed' }],
  ]);
  const files = { data: 'a,{{ x | d }}', lib: "{% import_list 'data' as exported %}" };
  const template = `{% timed as 'label' %}{% set x = 1 %}{% endtimed %}
    {%- import_list 'data' as seen with context %}{% from 'lib' import exported %}
    {%- load_list as loaded %}{% set x = 2 %}b,{{ x }}{% endload %}{{ seen, exported, loaded, x }}`;
  expect(render(template, { tags, files })).toBe("(['a', '1'], ['a', ''], ['b', '2'], 1)");
});

test("the loader is told who imports, and a file's globals give way to its importer's context", () => {
  const environment = new Environment();
  const lib = environment.parse("{% macro m() %}{{ dir }}{% include 'empty' %}{% endmacro %}", 'lib');
  const importers = [];
  const loader = (name, importer) => {
    importers.push(importer.file);
    return name === 'lib'
      ? { template: lib, globals: new Map([['dir', 'own']]) }
      : { template: environment.parse('', name) };
  };
  const main = "{% import 'lib' as a %}{% import 'lib' as b with context %}{{ a.m() }} {{ b.m() }}";
  const { text } = environment.render(environment.parse(main, 'main'), { loader, globals: new Map([['dir', 'top']]) });
  expect(text).toBe('own top');
  expect(importers).toEqual(['main', 'main', 'lib', 'lib']);
});

test('an object can make up its items', () => {
  class Echo extends TemplateObject {
    typeName = 'echo';
    item(key) {
      return key === 'none' ? undefined : new Callable('echo', () => str(key));
    }
  }
  const variables = { echo: new Echo() };
  expect(render("{{ echo.a() }} {{ echo['b.c']() }} {{ echo.none is defined }}", { variables })).toBe('a b.c False');
});

test('reading keys of a mapping does not walk it', () => {
  const watched = new Map([['a', 1]]);
  const walks = ['keys', 'values', 'entries', 'forEach', Symbol.iterator].map((method) => jest.spyOn(watched, method));
  const template = "{{ d.a, d['a'], d.get('b'), 'a' in d, 'a' in d.keys(), d.c | default(2), d is mapping }}";
  expect(render(template, { variables: { d: watched } })).toBe('(1, 1, None, True, True, 2, True)');
  for (const walk of walks) expect(walk).not.toHaveBeenCalled();
});

test.each([
  ['{{ [1] | random }}', 1],
  ['{{ lipsum(1) }}', 1],
  ['{{ [1] | random if false }}', 0],
])('%s makes the render volatile %i time(s)', (text, times) => {
  const environment = new Environment();
  const draw = jest.fn((make) => make());
  environment.render(environment.parse(text, 'main'), { draw });
  expect(draw).toHaveBeenCalledTimes(times);
});
