import { chmodSync, rmSync } from 'node:fs';
import { FileRoots } from '../roots/file-roots';
import { hostOf, ScratchFolder, ScratchTree, yaml } from '../tree.fixture';
import { CatalogCache } from './catalog-cache';

let folder;
beforeEach(() => (folder = new ScratchFolder()));
afterEach(() => folder.remove());

function treeOf(files, config?, log?) {
  folder.write(files);
  return new ScratchTree(folder, config, log);
}

const showing = (expression, before = '') =>
  `${before}\nshow:\n  test.nop:\n    - name: {{ (${expression}) | string | json }}`;
const nameIn = (catalog) => catalog.states[0].name;

test('minions that differ only in what was not read get the very same catalog, each with its own pillar', async () => {
  const tree = treeOf({
    'salt/top.sls': "base: {'web*': [s]}",
    'salt/s.sls': showing("[grains.os, salt['pillar.get']('app:port'), salt['config.get']('size')]"),
  });
  const minion = (id) => ({
    id,
    grains: `{os: Debian, host: ${id}}`,
    pillar: `{app: {port: 1}, key: ${id}}`,
    opts: `x: ${id}`,
  });
  const first = await tree.compile('', minion('web1'));
  const second = await tree.compile('', minion('web2'));
  expect(second.catalog).toBe(first.catalog);
  expect([first.pillar.get('key'), second.pillar.get('key')]).toEqual(['web1', 'web2']);
});

test.each([
  ['a pillar value', 'pillar.a', { pillar: 'a: one' }, { pillar: 'a: two' }],
  ['a value deep in pillar', "salt['pillar.get']('a:b:0')", { pillar: 'a: {b: [1]}' }, { pillar: 'a: {b: [2]}' }],
  ['a key that was absent', "pillar.get('a')", { pillar: 'b: 1' }, { pillar: 'a: 1' }],
  ['absent against None', "'a' in pillar", {}, { pillar: 'a: null' }],
  ['a key that is no text', 'pillar.get(1)', { pillar: '2: x' }, { pillar: 'true: x' }],
  ['the order of keys', 'pillar.a', { pillar: 'a: {x: 1, y: 1}' }, { pillar: 'a: {y: 1, x: 1}' }],
  ['the order of top keys', 'pillar | list', { pillar: '{x: 1, y: 1}' }, { pillar: '{y: 1, x: 1}' }],
  ['the size of pillar', 'pillar | length', {}, { pillar: 'a: 1' }],
  ['all of pillar', 'pillar | json', { pillar: 'a: 1' }, { pillar: 'a: 2' }],
  ['1 against 1.0', 'pillar.a', { pillar: 'a: 1' }, { pillar: 'a: 1.0' }],
  ['1 against True', 'pillar.a', { pillar: 'a: 1' }, { pillar: 'a: true' }],
  ['a grain', "salt['grains.filter_by']({'a': 1, 'b': 2}, 'os')", { grains: 'os: a' }, { grains: 'os: b' }],
  ['the id grain', 'grains.id', { id: 'web1', grains: 'id: x' }, { id: 'web2', grains: 'id: x' }],
  ['the id', "salt['match.glob']('web1')", { id: 'web1' }, { id: 'web2' }],
  ['a setting', "salt['config.get']('size')", { opts: 'size: 1' }, { opts: 'size: 2' }],
  ['a setting that steers', "'x' if true", {}, { opts: 'renderer: yaml' }],
  ["the host's functions", "salt['my.own'] is defined", {}, { host: hostOf({ 'my.own': () => 1 }) }],
])('%s tells minions apart', async (_, expression, one, other) => {
  const tree = treeOf({ 'salt/s.sls': showing(expression) });
  const first = await tree.catalog('s', one);
  const second = await tree.compile('s', other);
  expect(second).toEqual(await new ScratchTree(folder).compile('s', other));
  expect(second.catalog).not.toEqual(first);
  expect(await tree.catalog('s', one)).toBe(first);
});

test.each([
  ['test', 'opts.test', { test: true }, 'True'],
  ['pillar=', "pillar.get('a')", { pillarOverride: yaml('a: 1') }, '1'],
  ['saltenv', 'saltenv', { saltenv: 'dev' }, 'dev'],
])('the argument %s tells requests apart', async (_, expression, request, expected) => {
  const tree = treeOf({ 'salt/s.sls': showing(expression) }, 'file_roots: {base: [@/salt], dev: [@/salt]}');
  expect(await tree.names('s')).not.toEqual([expected]);
  expect(await tree.names('s', {}, request)).toEqual([expected]);
});

test('exclude, a single ID and the goal tell requests apart', async () => {
  const tree = treeOf({ 'salt/s.sls': 'a: test.nop\nb: test.nop' });
  expect(await tree.names('s')).toEqual(['a', 'b']);
  expect(await tree.names('s', {}, { exclude: [yaml('id: a')] })).toEqual(['b']);
  expect(await tree.names('s', {}, { onlyId: 'a' })).toEqual(['a']);
  expect((await tree.compile('s', {}, { goal: 'lowstate' })).kind).toBe('view');
});

test.each([
  ['an edited file', { 'salt/s.sls': 'old: test.nop' }, { 'salt/s.sls': 'new: test.nop' }],
  [
    'an edited import',
    { 'salt/s.sls': "{% from 'm' import x %}{{ x }}: test.nop", 'salt/m': "{% set x = 'old' %}" },
    { 'salt/m': "{% set x = 'new' %}" },
  ],
  ['an include that was missing', { 'salt/s.sls': "{% include 'm' ignore missing %}" }, { 'salt/m': 'new: test.nop' }],
  ['a file that now hides an init.sls', { 'salt/s/init.sls': 'old: test.nop' }, { 'salt/s.sls': 'new: test.nop' }],
  ['a file in an earlier root', { 'later/s.sls': 'old: test.nop' }, { 'salt/s.sls': 'new: test.nop' }],
  [
    'a new match for a glob',
    { 'salt/s.sls': 'include: [g.*]', 'salt/g/a.sls': '' },
    { 'salt/g/b.sls': 'new: test.nop' },
  ],
  [
    'a listing',
    { 'salt/s.sls': "{{ 'new' if 'new' in salt['cp.list_states']() else 'old' }}: test.nop" },
    { 'salt/new.sls': '' },
  ],
  [
    'an edited top file',
    { 'salt/s.sls': '' },
    { 'salt/top.sls': "base: {'*': [one, n]}", 'salt/n.sls': 'new: test.nop' },
  ],
])('%s applies to the very next run', async (_, before, edit) => {
  const common = { 'salt/top.sls': "base: {'*': [one, s]}", 'salt/one.sls': 'one: test.nop' };
  const tree = treeOf({ ...common, ...before }, 'file_roots: {base: [@/salt, @/later]}');
  expect(await tree.catalog('')).toBe(await tree.catalog(''));
  folder.write(edit);
  expect(await tree.names('')).toEqual(['one', 'new']);
});

test('a file that was not read, or the mode of one that was, does not count, and one that is gone does', async () => {
  const tree = treeOf({ 'salt/s.sls': 'a: test.nop' });
  const first = await tree.catalog('s');
  folder.write({ 'salt/other.sls': '' });
  chmodSync(folder.at('salt/s.sls'), 0o600);
  expect(await tree.catalog('s')).toBe(first);
  rmSync(folder.at('salt/s.sls'));
  expect(await tree.errors('s')).toEqual([expect.stringContaining('No matching sls')]);
});

test.each([
  ['a host call', "salt['cmd.run']('true')"],
  ['a volatile function', "salt['random.get_str'](8)"],
  ['a volatile filter', '[1, 2] | random'],
  ['a change to pillar', "pillar.update({'b': 1})"],
  ['a change deep in pillar', "salt['pillar.get']('a').append(1)"],
  ['a change deep in grains', 'grains.roles.append(1)'],
])('%s keeps a compile out of the cache', async (_, expression) => {
  const tree = treeOf({ 'salt/s.sls': `{% do ${expression} %}a: test.nop` });
  const minion = { pillar: '{a: [], b: 1}', grains: 'roles: []', host: hostOf({ 'cmd.run': () => '' }) };
  expect(await tree.catalog('s', minion)).not.toBe(await tree.catalog('s', minion));
});

test('compiles that start together share one render', async () => {
  const tree = treeOf({ 'salt/s.sls': showing('pillar.a') });
  const all = await Promise.all(['1', '1', '2', '1'].map((a) => tree.catalog('s', { pillar: `a: ${a}` })));
  expect(all.map(nameIn)).toEqual(['1', '1', '2', '1']);
  expect(new Set(all).size).toBe(2);
});

test('a compile that waits for its minion holds up no other', async () => {
  const tree = treeOf({ 'salt/s.sls': showing("salt['cmd.run']('x') ~ pillar.a") });
  let answer;
  const waiting = new Promise((resolve) => (answer = resolve));
  const slow = tree.names('s', { pillar: 'a: 1', host: hostOf({ 'cmd.run': () => waiting }) });
  expect(await tree.names('s', { pillar: 'a: 2', host: hostOf({ 'cmd.run': async () => 'quick' }) })).toEqual([
    'quick2',
  ]);
  answer('slow');
  expect(await slow).toEqual(['slow1']);
});

test.each([
  ['entries', { entries: 2, bytes: 1e9 }],
  ['bytes', { entries: 100, bytes: 25_000 }],
])('past its limit of %s the cache drops what was used longest ago', async (_, limits) => {
  const cache = new CatalogCache(new FileRoots(new Map()), limits);
  const add = (key) =>
    cache.add(
      key,
      { minion: new Map(), files: new Map(), mine: new Map() },
      { kind: 'view', value: key.repeat(10_000) },
    );
  const has = async (key) => (await cache.find(key, {})) !== undefined;
  add('a');
  add('b');
  await has('a');
  add('c');
  expect([await has('a'), await has('b'), await has('c')]).toEqual([true, false, true]);
});

test('a catalog that read the mine is shared by exactly the minions that get the same answer, each asked once', async () => {
  const get = "salt['mine.get']('web*', 'port')";
  const tree = treeOf({ 'salt/s.sls': showing(get, `{% do ${get}.clear() %}`) });
  let asked = 0;
  const seeing = (id, answer) => tree.catalog('s', { id, mine: async () => (asked++, yaml(answer)) });
  const first = await seeing('lb1', 'web1: 80');
  const [barred, changed] = [await seeing('db1', '{}'), await seeing('lb1', 'web1: 81')];
  expect([first, barred, changed].map(nameIn)).toEqual(["{'web1': 80}", '{}', "{'web1': 81}"]);
  expect(await seeing('lb2', 'web1: 80')).toBe(first);
  expect(asked).toBe(4);
});

test('catalogs that are never reused take little room, and do not keep out those that are', async () => {
  const cache = new CatalogCache(new FileRoots(new Map()));
  const countRenders = async (ids) => {
    let renders = 0;
    for (const id of ids) {
      if (await cache.find('top', { id })) continue;
      renders++;
      const minion = new Map([['id', { question: ['id'], answer: id }]]);
      cache.add('top', { minion, files: new Map(), mine: new Map() }, { kind: 'view', value: id });
    }
    return renders;
  };
  const fleet = Array.from({ length: 900 }, (_, number) => `web${number}`);
  await countRenders(fleet);
  const kept = await Promise.all(fleet.map((id) => cache.find('top', { id })));
  expect(kept.filter(Boolean)).toHaveLength(50);

  await countRenders(fleet.map((id) => `new-${id}`));
  expect(await countRenders(Array(1000).fill('alike'))).toBeLessThanOrEqual(16);
});
