import fs from 'node:fs';
import { ScratchHost } from '../host.fixture';

let host;
beforeEach(() => {
  host = new ScratchHost();
  host.write({
    'salt/site/index': 'home',
    'salt/site/css/main': 'body',
    'salt/site/css/old/print': 'ink',
    'salt/site2/x': '',
  });
});
afterEach(() => host.remove());

const state = (args = '') => `file.recurse {name: @OUT@, source: [salt://nowhere, salt://site/], ${args}}`;
const copy = async (args) => (await host.apply(state(args)))[0];
const tree = () => fs.readdirSync(host.out, { recursive: true }).sort();
const modeOf = (name) => fs.statSync(`${host.out}/${name}`).mode & 0o7777;

test.each([
  ['maxdepth: 0', ['index']],
  ['maxdepth: 1', ['css', 'css/main', 'index']],
  ["include_pat: ['*print', E@^ind]", ['css', 'css/old', 'css/old/print', 'index']],
  ["include_pat: 'css/*', exclude_pat: '*/old/*'", ['css', 'css/main']],
])('%s', async (args, paths) => {
  await copy(args);
  expect(tree()).toEqual(paths);
});

test('changes are filed under each path, with a diff', async () => {
  host.write({ 'out/index': 'was', 'out/stray': '' });
  expect((await copy('clean: True, maxdepth: 1')).changes).toEqual({
    [`${host.out}/css`]: { [`${host.out}/css`]: { directory: 'new' } },
    [`${host.out}/css/main`]: { diff: 'New file' },
    [`${host.out}/index`]: { diff: expect.stringContaining('+home') },
    removed: [`${host.out}/stray`],
  });
});

test('clean spares what is excluded or required, and does not follow a link', async () => {
  host.write({ 'out/logs/a.log': '', 'out/logs/b': '', 'etc/precious': '' });
  fs.symlinkSync(`${host.root}/etc`, `${host.out}/link`);
  await host.apply(
    'file.managed {name: @OUT@/own}',
    state("maxdepth: 0, clean: True, exclude_pat: '*.log', require: [s0]"),
  );
  expect(tree()).toEqual(['index', 'logs', 'logs/a.log', 'own']);
  expect(host.read('etc/precious')).toBe('');
});

test('a link is copied as what it leads to, or with keep_symlinks as a link', async () => {
  fs.symlinkSync('css', `${host.root}/salt/site/styles`);
  await copy();
  expect(fs.lstatSync(`${host.out}/styles/main`).isFile()).toBe(true);
  expect(await copy('keep_symlinks: True')).toMatchObject({
    result: false,
    comment: expect.stringContaining('force_symlinks'),
  });
  expect(await copy('keep_symlinks: True, force_symlinks: True, clean: True')).toMatchObject({ result: true });
  expect(fs.readlinkSync(`${host.out}/styles`)).toBe('css');
  expect(host.read('out/css/main')).toBe('body');
});

test("keep takes each source's mode, and a folder that only leads to others keeps its own", async () => {
  fs.chmodSync(`${host.root}/salt/site/css/main`, 0o751);
  const before = modeOf('');
  await copy("file_mode: keep, dir_mode: 700, include_pat: 'css/*'");
  expect([modeOf(''), modeOf('css'), modeOf('css/main')]).toEqual([before, 0o700, 0o751]);
});

test('a folder is not given up for a template that fails', async () => {
  host.write({ 'salt/site/index': '{{ nothing }}', 'out/index/precious': 'mine' });
  expect(await copy('template: jinja, clean: True, maxdepth: 0')).toMatchObject({ result: false, changes: {} });
  expect(tree()).toEqual(['index', 'index/precious']);
});
