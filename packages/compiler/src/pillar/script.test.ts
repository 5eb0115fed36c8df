import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { ScratchFolder } from '../tree.fixture';

// Jest replaces import(), so these run in a process of their own, launched as the commands are.
const PROGRAM = `
  import { repr } from '@brine/core';
  import { hostOf, ScratchFolder, ScratchTree } from '../tree.fixture';
  const [name, ...versions] = process.argv.slice(2);
  const folder = new ScratchFolder();
  const tree = new ScratchTree(folder, '{pillar_safe_render_error: false, ext_pillar: [cmd_yaml: "echo a: 1.0", own: {x: [1]}]}');
  (async () => {
    for (const text of versions) {
      folder.write({ ['salt/_pillar/' + name]: text });
      console.log(repr(await tree.pillar({ grains: 'os: Debian', host: hostOf({ 'my.echo': ({ args }) => args }) })));
    }
  })().finally(() => folder.remove());`;

const folder = new ScratchFolder();
beforeAll(() => {
  const stdin = { contents: PROGRAM, resolveDir: __dirname };
  const wrapper = { banner: { js: '(function (require, __dirname, importModule) {' }, footer: { js: '})' } };
  buildSync({ stdin, ...wrapper, bundle: true, platform: 'node', outfile: folder.at('program.js'), logLevel: 'error' });
  folder.write({
    'launch.cjs': readFileSync(`${__dirname}/../../../../deploy/build/launch.cjs`),
    'program.js.bytecode': '',
    'program.cjs': "require('./launch.cjs').launch('program')",
  });
});
afterAll(() => folder.remove());

const pillarsOf = (...args) =>
  execFileSync(process.execPath, [folder.at('program.cjs'), ...args], { encoding: 'utf8' })
    .trim()
    .split('\n');

test('a script gets and gives ordinary objects, and its faults are listed', () => {
  expect(
    pillarsOf(
      'own.mjs',
      'export default async ({ id, grains, pillar, options, call }) => ({ b: await call("my.echo", id, grains.os, pillar.a + 1, options) })',
      'export default () => { throw new Error("no database") }',
      'export const other = 1',
    ),
  ).toEqual([
    "{'a': 1.0, 'b': ['web1', 'Debian', 2, {'x': [1]}]}",
    expect.stringContaining('_pillar/own.mjs: no database'),
    expect.stringContaining('default export must be a function'),
  ]);
});

test.each([
  ['own.js', 'export default'],
  ['own.js', 'module.exports ='],
])('an edit to %s with "%s" applies to the next compile', (name, lead) => {
  expect(pillarsOf(name, `${lead} () => ({ a: 2 })`, `${lead} () => ({ a: 3 })`)).toEqual(["{'a': 2}", "{'a': 3}"]);
});
