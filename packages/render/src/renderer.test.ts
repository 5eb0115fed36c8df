import { dict, repr, silentLogger } from '@brine/core';
import { MAX_TEMPLATE_BYTES } from './limits';
import { failureOf, templatesWith } from './scope.fixture';

function renderData(text, fixture = {}, options = {}) {
  const source = { text, path: 'web/init.sls', saltenv: 'base', sls: 'web' };
  return templatesWith(fixture).templates.renderData(source, options);
}

describe('pipelines', () => {
  test.each([
    ['a: {{ 1 + 1 }}', "{'a': 2}"],
    ['#!yaml\na: "{{ 1 }}"', "{'a': '{{ 1 }}'}"],
    ['#! jinja | yaml \r\na: {{ sls }}\r\n', "{'a': 'web'}"],
    ['#!yaml_jinja\na: {{ 1 }}', "{'a': 1}"],
    ['#!json\n{"a": "{{ 1 }}"}', "{'a': '{{ 1 }}'}"],
    ['#!jinja|json\n{"a": {{ 1.0 }} }', "{'a': 1.0}"],
    ['#!handlebars|yaml\na: {{tpldir}}', "{'a': 'web'}"],
    ['#!text\n{{ a }}\n', "'{{ a }}\\n'"],
    ['#!jinja\r\n{{ 1 }}\r\n', "'#!jinja\\r\\n1\\r\\n'"],
    ['#!/usr/bin/env salt\na: {{ 1 }}', "{'a': 1}"],
    ['', '{}'],
    ['# only a comment\n', '{}'],
    ['#!json\n', '{}'],
  ])('%j gives %s', async (text, expected) => {
    expect(repr((await renderData(text)).value)).toBe(expected);
  });

  test('the #! line beats the caller, who beats the setting', async () => {
    const fixture = { opts: dict({ renderer: 'text' }) };
    expect((await renderData('[1]', fixture)).value).toBe('[1]');
    expect((await renderData('[1]', fixture, { defaultPipeline: 'json' })).value).toEqual([1]);
    expect((await renderData('#!text\n[1]', fixture, { defaultPipeline: 'json' })).value).toBe('[1]');
  });

  test.each([
    ['#!py\ndef run(): pass', /^web\/init\.sls:1:3: .*runs no Python; write the file for jinja\|yaml/],
    ['#!stateconf yaml . jinja', /'stateconf' is not supported/],
    ['#!yaml_mako', /^web\/init\.sls:1:8: the renderer 'mako' is not supported/],
    ['#!jinja|yaml|aws_kms', /1:14: the renderer 'aws_kms' is not supported/],
    ['#!gpg|jinja|yaml', /1:7: 'jinja' must come before 'gpg'/],
    ['#!jinja|yml', /did you mean 'yaml'/],
    ['#!yaml|jinja', /must come last/],
    ['#!jinja|handlebars|yaml', /never rendered again/],
  ])('%j is refused', async (text, expected) => {
    expect(await failureOf(() => renderData(text))).toMatch(expected);
  });

  test('an unknown engine and a giant file are refused', async () => {
    const { templates } = templatesWith();
    const source = { text: '', path: 'a', saltenv: 'base' };
    expect(await failureOf(() => templates.renderText('mako', source))).toContain('use jinja or handlebars');
    expect(await failureOf(() => renderData('#'.repeat(MAX_TEMPLATE_BYTES + 1)))).toContain('too large to render');
  });
});

describe('tracing data back to the template', () => {
  test('a YAML fault shows the line as written and as rendered', async () => {
    const text = '{% for n in range(3) %}\nk{{ n }}: v\n{% endfor %}\nlast: {{ "a: b" }}\n';
    const lines = (await failureOf(() => renderData(text))).split('\n');
    expect(lines[0]).toMatch(/^web\/init\.sls:4:\d+: /);
    expect(lines[1]).toBe('    last: {{ "a: b" }}');
    expect(lines.slice(3, 5)).toEqual(['  which renders as', '    last: a: b']);
  });

  test('a fault in literal text keeps its column, and is shown once', async () => {
    const failure = await failureOf(() => renderData('{# a\ncomment #}\n#!\na: b: c\n'));
    expect(failure).toMatch(/^web\/init\.sls:4:5: /);
    expect(failure).not.toContain('renders as');
  });

  test('a repeated key names both places in the templates', async () => {
    const files = { 'part.sls': '\n\nsame: 2\n' };
    const failure = await failureOf(() => renderData('{#\n#}same: 1\n{% include "part.sls" %}\n', { files }));
    expect(failure).toMatch(/^part\.sls:3:1: .*here and at web\/init\.sls:2:3/);
    expect(failure).toContain('included from web/init.sls:3');
  });

  test('a key that a loop repeats is said to come from the same line', async () => {
    const failure = await failureOf(() => renderData('{% for n in [1, 1] %}\nk{{ n }}: v\n{% endfor %}'));
    expect(failure).toContain('an earlier pass over this same line');
  });

  test.each([
    ['#!jinja|json\n{#\n#}{"a":\n {{ none }} }', 'web/init.sls:4:'],
    ['#!handlebars|yaml\n{{! a\ncomment }}\na: b: c', 'web/init.sls:4:5: '],
    ['#!yaml\r\na: b: c\r\n', 'web/init.sls:2:5: '],
    ['{% load_yaml as x %}\n\na: b: c\n{% endload %}', 'web/init.sls:3:5: '],
    ['{% import_yaml "bad.yaml" as x %}', 'bad.yaml:2:5: '],
  ])('the fault in %j is at %s', async (text, place) => {
    const files = { 'bad.yaml': '{% set a = 1 -%}\na: b: c\n' };
    expect((await failureOf(() => renderData(text, { files }))).slice(0, place.length)).toBe(place);
  });

  test.each([
    '#!jinja|yaml\n{% for n in [1, 2] %}\nk{{ n }}:\n  - x\n{% endfor %}\n',
    '#!handlebars|yaml\n{{#each list}}\nk{{this}}:\n  - x\n{{/each}}\n',
  ])('placeOf finds the line in %j', async (text) => {
    const { value, placeOf } = await renderData(text, {}, { variables: new Map([['list', [1, 2]]]) });
    expect(placeOf(value, 'k2')).toEqual({ file: 'web/init.sls', line: 3, column: 1 });
    expect(placeOf(value.get('k2'), 0)).toMatchObject({ line: 4 });
    expect(placeOf(value, 'absent')).toBeUndefined();
  });
});

test('the rendered text is logged at debug level, also when it is no YAML', async () => {
  const debug = jest.fn();
  await failureOf(() =>
    renderData('a: {{ 1 + 1 }}: c', { log: { ...silentLogger, debug, isLevelEnabled: () => true } }),
  );
  expect(debug.mock.calls).toEqual([['Rendered data from file: web/init.sls:\na: 2: c']]);
});

test.each(['#!jinja|yaml\na: {{ grains.os }}', '#!handlebars|yaml\na: {{grains.os}}'])(
  '%j reads no more of the grains than it names',
  async (text) => {
    const grains = dict({ os: 'Debian', id: 'web1' });
    const walks = ['keys', 'values', 'entries', 'forEach', Symbol.iterator].map((method) => jest.spyOn(grains, method));
    const get = jest.spyOn(grains, 'get');
    expect(repr((await renderData(text, { grains })).value)).toBe("{'a': 'Debian'}");
    expect(new Set(get.mock.calls.flat())).toEqual(new Set(['os']));
    for (const walk of walks) expect(walk).not.toHaveBeenCalled();
  },
);
