import { toPlain } from '@brine/core';
import { ScratchFolder, ScratchTree } from '../tree.fixture';

let folder;
beforeEach(() => (folder = new ScratchFolder()));
afterEach(() => folder.remove());

function treeOf(files, config?, log?) {
  folder.write(files);
  return new ScratchTree(folder, config, log);
}

const ROOTS = 'file_roots: {base: [@/salt], dev: [@/dev], qa: [@/qa]}';
const topOf = async (tree, minion = {}, request = {}) =>
  toPlain((await tree.compile('', minion, { goal: 'top', ...request })).value);

test.each([
  ['', { base: ['b'], dev: ['dev-by-base'], qa: ['qa-by-base'] }],
  ['top_file_merging_strategy: same', { base: ['b'], dev: ['dev-by-dev'], qa: ['qa-by-base'] }],
  [
    'top_file_merging_strategy: merge_all',
    { base: ['b', 'base-by-dev'], dev: ['dev-by-base', 'dev-by-dev'], qa: ['qa-by-base'] },
  ],
  ['state_top_saltenv: dev', { dev: ['dev-by-dev'] }],
  ['env_order: [dev, absent]', { dev: ['dev-by-dev'] }],
])('top files merge under the setting "%s"', async (setting, expected) => {
  const files = {
    'salt/top.sls': "{base: {'*': [b]}, dev: {'*': [dev-by-base]}, qa: {'*': [qa-by-base]}}",
    'dev/top.sls': "{base: {'*': [b, base-by-dev]}, dev: {'*': [dev-by-dev]}}",
  };
  expect(await topOf(treeOf(files, `${ROOTS}\n${setting}`))).toEqual(expected);
});

test('a top file is a template that can include others, narrow a target and name another environment', async () => {
  const tree = treeOf(
    {
      'salt/top.sls': `
include: [tops.*]
base:
  'role:db': [match: grain, '{{ grains.role }}', dev: tools, subfilter: {'I@tier:gold': [gold], 'db*': [never]}]
  front: [match: nodegroup, front]
  undefined: [match: nodegroup, never]`,
      'salt/tops/more.sls': "base: {'web*': [more]}",
      'salt/other.sls': "base: {'*': [other]}",
    },
    `${ROOTS}\nnodegroups: {front: 'L@web1,web2'}`,
  );
  expect(await topOf(tree, { grains: 'role: db', pillar: 'tier: gold' })).toEqual({
    base: ['db', 'gold', 'front', 'more'],
    dev: ['tools'],
  });
  expect(await topOf(tree, {}, { source: { kind: 'top', topFile: 'salt://other.sls' } })).toEqual({ base: ['other'] });
});

test.each([
  ['[a]', /^top.sls:1.*must be a mapping/],
  ['base:', /^top.sls:1.*'base' must hold targets/],
  ["base:\n  '*': app", /^top.sls:2.*must hold a list/],
  ["base:\n  '*': [1.10]", /^top.sls:2.*may need quotes/],
  ["base:\n  'a and': [app]", /^top.sls:2.*\n.*a and\n +\^/],
  ["base:\n  'a:b': [match: grains]", /^top.sls:2.*did you mean 'grain'/],
  ["base:\n  'db*': [app]", /no target in a top file matches 'web1'/],
  ["base:\n  '*': []", /No states found/],
])('the top file %j fails a highstate', async (text, message) => {
  expect(await treeOf({ 'salt/top.sls': text }).errors('')).toEqual([expect.stringMatching(message)]);
});
