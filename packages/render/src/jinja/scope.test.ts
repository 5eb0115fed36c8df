import { BrineError, dict, repr, silentLogger } from '@brine/core';
import { Environment } from '@brine/jinja';
import { Renderer } from '../renderer';
import { failureOf, renderJinja, templatesWith } from '../scope.fixture';

function renderSls(text, fixture = {}, source = {}) {
  const { templates } = templatesWith(fixture);
  return templates.renderText('jinja', {
    text,
    path: 'shop/api/init.sls',
    saltenv: 'base',
    sls: 'shop.api',
    ...source,
  });
}

afterEach(() => jest.restoreAllMocks());

describe('variables', () => {
  const location =
    '{{ [sls, slspath, slsdotpath, slscolonpath, sls_path, tpldir, tpldot, tplfile, tplroot] | join(" ") }}';

  test('say where a state file is', () => {
    expect(renderSls(location)).toBe(
      'shop.api shop/api shop.api shop:api shop_api shop/api shop.api shop/api/init.sls shop',
    );
    expect(renderSls(location, {}, { path: 'flat.sls', sls: 'flat' })).toBe('flat     .  flat.sls .');
  });

  test("a file template has no location, and its context beats Salt's names and reaches imports", () => {
    const { templates } = templatesWith({ files: { lib: '{% set seen = [saltenv, port] %}' } });
    const text = '{% from "lib" import seen %}{{ seen }} {{ sls is defined }} {{ tpldir is defined }}';
    const variables = dict({ saltenv: 'mine', port: null });
    expect(templates.renderText('jinja', { text, path: 'a/t', saltenv: 'base' }, variables)).toBe(
      "['mine', None] False False",
    );
  });

  test("the yaml filter sorts keys, but not those of a file's context", () => {
    const mapping = () => dict({ z: dict({ y: 1, b: 2 }), a: 3 });
    const { templates } = templatesWith({ grains: mapping() });
    const source = { text: '{{ given | yaml }} {{ grains | yaml }}', path: 't', saltenv: 'base' };
    expect(templates.renderText('jinja', source, dict({ given: mapping() }))).toBe(
      '{z: {y: 1, b: 2}, a: 3} {a: 3, z: {b: 2, y: 1}}',
    );
  });

  test('text in a grain or an answer stays text', () => {
    const fixture = { grains: dict({ a: '{{ 1 }}' }), functions: { 'cmd.run': () => '{% raise %}' } };
    expect(renderJinja('{{ grains.a }} {{ salt.cmd.run() }} {{ grains.a | load_text }}', fixture)).toBe(
      '{{ 1 }} {% raise %} {{ 1 }}',
    );
  });
});

describe('imports', () => {
  const where = '{% set where = tpldir ~ " " ~ tplfile %}';

  test("tpldir is the file's own, and with context the importer's", () => {
    const files = { 'lib/a': where, 'lib/b': '{% from "lib/a" import where as w with context %}{% set where = w %}' };
    expect(renderSls('{% from "lib/a" import where %}{{ where }}', { files })).toBe('lib lib/a');
    expect(renderSls('{% from "lib/a" import where with context %}{{ where }}', { files })).toBe(
      'shop/api shop/api/init.sls',
    );
    expect(renderSls('{% from "lib/b" import where %}{{ where }}', { files })).toBe('lib lib/b');
  });

  test('a relative name starts where Salt starts it, and failing that beside the importer', () => {
    const files = { 'lib/a': '', 'lib/x': 'lib', 'shop/api/x': 'api', 'shop/api/y': 'y', 'shop/z': 'z' };
    expect(renderSls('{% include "./x" %} {% include "../z" %}', { files })).toBe('api z');
    expect(renderSls('{% include "lib/a" %}{% include "./x" %} {% include "./y" %}', { files })).toBe('lib y');
    expect(renderSls('{% include tpldir ~ "/../z" %}', { files })).toBe('z');
  });

  test("come from the template's environment", () => {
    expect(renderSls('{% include "a" %}', { files: { a: 'base', 'dev:a': 'dev' } }, { saltenv: 'dev' })).toBe('dev');
  });

  test('take a byte-order mark and CRLF in their stride, and refuse what is not text', async () => {
    const files = { good: '\uFEFFa: |\r\n  b\r\nc: 1\r\n', bad: Uint8Array.of(0xff) };
    expect(renderSls('{% import_yaml "good" as x %}{{ x }}', { files })).toBe("{'a': 'b\\n', 'c': 1}");
    expect(await failureOf(() => renderSls('{% include "bad" %}', { files }))).toMatch(
      /init\.sls:1:\d+: bad is not UTF-8/,
    );
  });

  test('each import_yaml gives data of its own', () => {
    const text = '{% import_yaml "d" as a %}{% do a.append(2) %}{% import_yaml "d" as b %}{{ a }} {{ b }}';
    expect(renderSls(text, { files: { d: '[1]' } })).toBe('[1, 2] [1]');
  });

  test('a scope asks for each file once, also for a missing one', () => {
    const { templates, reads } = templatesWith({ files: { there: 'x' } });
    const text = '{% for _ in range(5) %}{% include "absent" ignore missing %}{% include "there" %}{% endfor %}';
    for (const path of ['a', 'b']) expect(templates.renderText('jinja', { text, path, saltenv: 'base' })).toBe('xxxxx');
    expect(reads).toEqual(['absent', 'there']);
  });
});

test('a template is parsed once for each content and set of options, whatever the scope', () => {
  const parse = jest.spyOn(Environment.prototype, 'parse');
  const renderer = new Renderer();
  const text = '{% if true %}\na{% endif %}';
  expect([1, 2].map(() => renderJinja(text, { renderer }))).toEqual(['\na', '\na']);
  expect(parse).toHaveBeenCalledTimes(1);
  expect(renderJinja(`${text}b`, { renderer })).toBe('\nab');
  expect(renderJinja(text, { renderer, opts: dict({ jinja_trim_blocks: true }) })).toBe('a');
});

describe('settings', () => {
  test('jinja_env is for file templates, and jinja_sls_env for state files', () => {
    const opts = dict({
      jinja_env: dict({ VARIABLE_START_STRING: '<<', variable_end_string: '>>' }),
      jinja_sls_env: dict({ line_statement_prefix: '%' }),
    });
    expect(renderJinja('<< 1 >> {{ 2 }}', { opts })).toBe('1 {{ 2 }}');
    expect(renderSls('% set a = 2\n<< 1 >> {{ a }}', { opts })).toBe('<< 1 >> 2');
  });

  test('an unknown option is a warning, and a wrong value an error', async () => {
    const warn = jest.fn();
    renderJinja('', { opts: dict({ jinja_env: dict({ trim: true }) }), log: { ...silentLogger, warn } });
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("'trim' is not known"));
    const opts = dict({ jinja_env: dict({ newline_sequence: 1 }) });
    expect(await failureOf(() => renderJinja('', { opts }))).toContain('newline_sequence must be text');
  });

  test('undefined names are errors unless allow_undefined', async () => {
    expect(await failureOf(() => renderJinja('{{ pilar }}'))).toContain("did you mean 'pillar'?");
    expect(renderJinja('[{{ pilar }}]', { opts: dict({ allow_undefined: true }) })).toBe('[]');
  });
});

test.each([
  ['a', 'a'],
  ['a\n', 'a\n'],
  ['a\n\n', 'a\n\n'],
  ['a\r\nb\r\n', 'a\nb\n'],
  ['{{ "a" -}}\n', 'a\n'],
  ['{% set a = 1 %}\n', '\n'],
])('%j ends as %j', (text, expected) => {
  expect(renderJinja(text)).toBe(expected);
});

describe('salt', () => {
  const functions = {
    'test.arg': ({ args, kwargs }) => repr([args, kwargs]),
    'test.later': () => Promise.resolve('late'),
    'test.fail': () => Promise.reject(new BrineError('no luck')),
    'match.filter_by': ({ args, kwargs }) => [...args[0].values(), kwargs.has('default')],
  };

  test.each([
    ["salt['test.arg'](1, a=2)", "[[1], {'a': 2}]"],
    ['salt.test.later()', 'late'],
    ["salt['test'].arg()", '[[], {}]'],
    ["salt.get('test.arg')(1) ~ salt.get('no.such', 5)", '[[1], {}]5'],
    ["['test.arg' in salt, 'no.such' in salt]", '[True, False]'],
    ["[salt['no.such'] is defined, salt.nosuch is defined, salt.test.nosuch is defined]", '[False, False, False]'],
    ["[salt['test.arg'] is callable, salt['x.y'] | default(none) is callable]", '[True, False]'],
    ["salt.constructor is defined or salt['test.arg'].call is defined", 'False'],
    ["ifelse('web*', 1, false, 2, true, 3, 4)", '[1, 3, 4, True]'],
  ])('%s', async (expression, expected) => {
    expect(await renderJinja(`{{ ${expression} }}`, { functions })).toBe(expected);
  });

  test.each([
    ["salt['test.agr']()", "there is no function 'test.agr'; did you mean 'test.arg'?"],
    ['salt.test.agr()', "there is no function 'test.agr'; did you mean 'test.arg'?"],
    ['salt.tesst.arg()', "there is no module 'tesst'; did you mean 'test'?"],
    ['salt.test.fail()', 'no luck'],
    ['salt.test.fail([absent])', "'absent' is undefined"],
    ["raise('stop here')", 'stop here'],
  ])('%s fails', async (expression, expected) => {
    const failure = await failureOf(() => renderJinja(`{{ ${expression} }}`, { functions }));
    expect(failure).toMatch(/^t\.j2:1:\d+: /);
    expect(failure).toContain(expected);
  });
});
