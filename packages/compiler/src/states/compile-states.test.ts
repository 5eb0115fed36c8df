import { repr } from '@brine/core';
import { compileHostOf, ScratchFolder, ScratchTree, yaml } from '../tree.fixture';

let folder;
beforeEach(() => (folder = new ScratchFolder()));
afterEach(() => folder.remove());

function treeOf(files, config?, log?) {
  folder.write(files);
  return new ScratchTree(folder, config, log);
}

const argsOf = (catalog) => catalog.states.map(({ fun, name, args }) => `${fun} ${name} ${repr(args)}`);

test('includes run first, once each, however they are written', async () => {
  const tree = treeOf(
    {
      'salt/app/init.sls': 'app: test.nop\ninclude: [.db.setup, sites.*, dev: tools, common]',
      'salt/app/db/setup.sls': 'include: [...common, app]\nsetup: test.nop',
      'salt/common.sls': 'common: test.nop',
      'salt/sites/b.sls': 'b: test.nop',
      'salt/sites/a/init.sls': 'a: test.nop',
      'dev/tools.sls': 'tools-{{ saltenv }}: test.nop',
    },
    'file_roots: {base: [@/salt], dev: [@/dev]}',
  );
  expect(await tree.names('app')).toEqual(['common', 'setup', 'a', 'b', 'tools-dev', 'app']);
});

test('each state has the place of its ID in the template', async () => {
  const tree = treeOf({ 'salt/s.sls': '{% for n in [1, 2] %}\nn{{ n }}: test.nop\n{% endfor %}\n\nlast: test.nop' });
  const places = (await tree.catalog('s')).states.map(({ place }) => `${place.file}:${place.line}`);
  expect(places).toEqual(['s.sls:2', 's.sls:2', 's.sls:5']);
});

test('states are sorted by order, and names keep their place among more than ten thousand', async () => {
  const tree = treeOf({
    'salt/s.sls': `
last: {test.nop: [order: last]}
minus: {test.nop: [order: -1]}
many: {test.nop: [names: {{ range(10002) | list }}]}
plain: test.nop
b: {test.nop: [order: 2]}
a: {test.nop: [order: 2]}
first: {test.nop: [order: first]}`,
  });
  const numbers = Array.from({ length: 10_002 }, (_, index) => String(index));
  expect(await tree.names('s')).toEqual(['first', 'a', 'b', ...numbers, 'plain', 'minus', 'last']);
});

test('extend changes one state and leaves alone another that shares its anchor', async () => {
  const tree = treeOf({
    'salt/base.sls':
      'a: {test.nop: &shared [x: 1, require: [c]]}\nb: {test.nop: *shared}\nc: {test.nop: [name: see]}\nd: test.nop',
    'salt/s.sls': 'include: [base]\nextend: {a: {test.other: [x: 2, require: [d]]}, see: {test: [y: 3]}}',
  });
  const catalog = await tree.catalog('s');
  expect(argsOf(catalog)).toEqual(["nop see {'y': 3}", 'nop d {}', "other a {'x': 2}", "nop b {'x': 1}"]);
  expect(catalog.states.map(({ requisites }) => requisites?.get('require'))).toEqual([
    undefined,
    undefined,
    [0, 1],
    [0],
  ]);
});

test("an excluded file's states and extensions are dropped, and an _in form may name them", async () => {
  const tree = treeOf({
    'salt/s.sls': 'include: [x]\nexclude: [sls: x]\na: {test.nop: [require_in: [test: x]]}',
    'salt/x.sls': 'x: test.nop\nextend: {a: {test: [name: changed]}}',
  });
  expect(await tree.names('s')).toEqual(['a']);
});

test('a requisite on a file that only includes covers what it includes', async () => {
  const tree = treeOf({
    'salt/s.sls': 'a: {test.nop: [require: [sls: all]]}',
    'salt/all.sls': 'include: [part]',
    'salt/part.sls': 'part: test.nop',
  });
  expect(await tree.names('s,all')).toEqual(['part', 'a']);
});

test('an error shows its line and the chain of includes', async () => {
  const tree = treeOf({
    'salt/top.sls': "base:\n  '*':\n    - a",
    'salt/a.sls': '# a\ninclude:\n  - b',
    'salt/b.sls': '{% set x = 1 %}\r\nbroken:\r\n  test.nop:\r\n',
  });
  expect((await tree.errors('')).join('\n').split('\n')).toEqual([
    "b.sls:3:3: 'test.nop' of the ID 'broken' has a colon but no arguments; drop the colon or add []",
    '      test.nop:',
    '      ^',
    '  included from a.sls:3:5',
    '  named in top.sls:3:7',
  ]);
});

test.each([
  ['- a', /must be a mapping from IDs/],
  ['a: word', /'a' must hold a state function/],
  ['80: test.nop', /put it in quotes/],
  ['a: {test.nop: {name: x}}', /must be a list/],
  ['a: {test: [name: x]}', /no function/],
  ['a: {test.nop: [other]}', /more than one function/],
  ['a: {test.nop: [name x]}', /lacks its colon/],
  ['a: {test.nop: [], test.other: []}', /two states of the module 'test'/],
  ['a: {test.nop: [names: x]}', /'names' of the ID 'a' must be a list/],
  ['a: {test.nop: [names: [x: y]]}', /an entry of 'names'/],
  ['a: {test.nop: [{require: [], name: x}]}', /stands beside 'require'/],
  ['a: {test.nop: [require: good]}', /must be a list of states.*\n +a: /],
  ['include: good', /'include' must be a list/],
  ['include: [goood]', /did you mean 'good'/],
  ['include: [..x]', /climbs above/],
  ['include: [dev: x]', /no such environment/],
  ['exclude: good', /'exclude' must be a list/],
  ['extend: [good]', /'extend' must be a mapping/],
  ['extend: {god: {test: []}}', /cannot extend 'god'.*did you mean 'good'/],
  ['good: test.nop', /conflicting ID 'good'.*good.sls:1/],
])('%s is refused', async (text, message) => {
  const errors = await treeOf({ 'salt/good.sls': 'good: test.nop', 'salt/s.sls': `\n${text}` }).errors('good,s');
  expect(errors).toEqual([expect.stringMatching(message)]);
  expect(errors[0]).toMatch(/^s\.sls:\d/);
});

test('a requisite where a module belongs is a warning', async () => {
  const { warnings } = await treeOf({ 'salt/s.sls': 'a: {test.nop: [], require: [test: b]}' }).catalog('s');
  expect(warnings).toEqual([expect.stringContaining("'require' has no effect here")]);
});

test("the views have Salt's shapes, and the high view can be run", async () => {
  const tree = treeOf({
    'salt/top.sls': "base: {'*': [s]}",
    'salt/s.sls': 'include: [b]\nextend: {b: {test: [x: 1]}}\na: {test.nop: [names: [n]]}',
    'salt/b.sls': 'b: test.nop',
  });
  const view = async (goal) => (await tree.compile('', {}, { goal })).value;
  expect(await view('highstate')).toEqual(
    yaml(`
a: {test: [names: [n], nop, order: 10001], __sls__: s, __env__: base}
b: {test: [nop, order: 10000], __sls__: b, __env__: base, __sls_included_from__: [s]}
__extend__: [b: {test: [x: 1], __sls__: s, __env__: base}]`),
  );
  expect(await view('lowstate')).toEqual([
    yaml(
      '{state: test, name: b, __sls__: b, __env__: base, __sls_included_from__: [s], __id__: b, x: 1, order: 10000, fun: nop}',
    ),
    yaml('{state: test, name: n, __sls__: s, __env__: base, __id__: a, order: 10001.0001, fun: nop}'),
  ]);
  expect(await view('sls-names')).toEqual(['b', 's']);
  expect(await tree.names('', {}, { source: { kind: 'data', declarations: await view('highstate') } })).toEqual([
    'b',
    'n',
  ]);
});

test('a compile changes only its own copies, and hands on the pillar as it left it', async () => {
  const tree = treeOf({ 'salt/s.sls': "{% do pillar.app.update({'x': 2}) %}{% do grains.roles.append(1) %}" });
  const facts = { id: 'web1', grains: yaml('roles: []'), opts: yaml() };
  const pillar = yaml('app: {x: 1}');
  const request = {
    source: { kind: 'sls', names: ['s'] },
    goal: 'catalog',
    test: false,
    pillarOverride: yaml('app: {y: 3}'),
  };
  const result = await tree.compiler.compile(facts, request, pillar, compileHostOf());
  expect(repr(result.pillar)).toBe("{'app': {'y': 3, 'x': 2}}");
  expect([pillar, facts.grains, request.pillarOverride].map(repr)).toEqual([
    "{'app': {'x': 1}}",
    "{'roles': []}",
    "{'app': {'y': 3}}",
  ]);
});

test('a pillar with faults blocks a run, whatever the pillar argument says', async () => {
  const result = await treeOf({ 'salt/s.sls': '' }).compile(
    's',
    { pillar: '_errors: [why]' },
    { pillarOverride: yaml('_errors: []') },
  );
  expect(result).toEqual({ kind: 'failed', stage: 'pillar', errors: ['why'] });
});

test('a minion may choose its ordering and environment, but not the roots or the top file', async () => {
  const tree = treeOf({
    'salt/top.sls': "base: {'*': [s]}",
    'salt/other.sls': 'base: {}',
    'salt/s.sls': 'b: test.nop\na: test.nop',
  });
  const opts = `{state_auto_order: false, state_top: other.sls, file_roots: {base: [${folder.path}]}}`;
  expect(await tree.names('', { opts })).toEqual(['a', 'b']);
  expect(await tree.errors('', { opts: 'renderer: [1]' })).toEqual(["the minion's setting 'renderer' cannot be [1]"]);
  expect(await tree.errors('', { opts: '{saltenv: base, lock_saltenv: true}' }, { saltenv: 'dev' })).toEqual([
    expect.stringContaining('lock_saltenv'),
  ]);
});

test("a minion's default does not override the master's choice", async () => {
  const tree = treeOf({ 'salt/s.sls': '{{#if sls}}a: test.nop{{/if}}' }, 'renderer: handlebars|yaml');
  expect(await tree.names('s', { opts: 'renderer: jinja|yaml' })).toEqual(['a']);
});

test('the low view of a highstate writes each _in form out on its target', async () => {
  const tree = treeOf({
    'salt/top.sls': "base: {'*': [s]}",
    'salt/s.sls': 'a: {test.nop: [watch: [c]]}\nb: {cmd.run: [names: [x, y], watch_in: [test: a]]}\nc: test.nop',
  });
  const [first] = (await tree.compile('', {}, { goal: 'lowstate' })).value;
  expect(repr(first.get('watch'))).toBe("['c', {'cmd': 'b'}]");
});

test('a flood of faults is cut short', async () => {
  const errors = await treeOf({ 'salt/s.sls': '{% for n in range(500) %}\nid{{ n }}: word\n{% endfor %}' }).errors('s');
  expect(errors.slice(49)).toEqual([expect.stringContaining("'id49'"), 'These are only the first 50 faults.']);
});
