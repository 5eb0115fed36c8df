import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { ScratchFolder } from '../tree.fixture';
import { FileRoots } from './file-roots';

let folder;
beforeEach(() => {
  folder = new ScratchFolder();
  folder.write({
    'root/a': 'first',
    'root/sub/b': 'b',
    secret: 'secret',
    'outside/shared/c': 'c',
    'outside/d': 'secret',
  });
});
afterEach(() => {
  jest.restoreAllMocks();
  folder.remove();
});

const rootsOf = (options = {}, folders = ['root'], saltenv = 'base') =>
  new FileRoots(new Map([[saltenv, folders.map((name) => folder.at(name))]]), options);
const link = (name, target) => symlinkSync(target, folder.at(name));
const textOf = (roots, path, saltenv = 'base') => roots.read(saltenv, path)?.toString();
const hashOf = (contents) => createHash('sha256').update(contents).digest('hex');
const letFilesSettle = () => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);

test('the first root that has a file wins, and a listing joins them all', () => {
  folder.write({ 'second/a': 'second', 'second/z': 'z' });
  const roots = rootsOf({}, ['root', 'absent', 'second']);
  expect([textOf(roots, 'a'), textOf(roots, 'z')]).toEqual(['first', 'z']);
  expect(roots.list('base')).toEqual({ files: ['a', 'sub/b', 'z'], directories: ['sub'], symlinks: new Map() });
  expect(roots.list('other').files).toEqual([]);
});

test('only regular files are found', () => {
  execFileSync('mkfifo', [folder.at('root/pipe')]);
  for (const path of ['pipe', 'sub', '', 'a/', 'a/b', 'x'.repeat(5000)])
    expect(rootsOf().find('base', path)).toBeUndefined();
  expect(rootsOf().list('base').files).toEqual(['a', 'sub/b']);
});

test('no path leaves the roots, even through a link that does', () => {
  link('root/out', '../outside/shared');
  const roots = rootsOf();
  expect(textOf(roots, 'out/c')).toBe('c');
  expect(textOf(roots, 'sub/../a')).toBe('first');
  for (const path of ['../secret', 'out/../d', 'out/../../secret', folder.at('secret'), '/a', 'a\0']) {
    expect(roots.localPath('base', path)).toBeUndefined();
  }
  const steps = fc.array(fc.constantFrom('..', '.', '', 'out', 'sub', 'secret', 'outside', 'd'), { maxLength: 6 });
  fc.assert(
    fc.property(steps, (path) => textOf(roots, path.join('/')) !== 'secret'),
    { seed: 1, numRuns: 2000 },
  );
});

describe('symbolic links', () => {
  beforeEach(() => {
    link('root/inner', 'a');
    link('root/outer', '../secret');
    link('root/out', '../outside/shared');
    link('root/sub/up', '..');
    link('root/self', 'self');
  });

  test('are followed, and loops end', () => {
    const { files, symlinks } = rootsOf().list('base');
    expect(files).toEqual(['a', 'inner', 'out/c', 'outer', 'sub/b']);
    expect(Object.fromEntries(symlinks)).toEqual({ inner: 'a', self: 'self', 'sub/up': '..' });
    expect(rootsOf().find('base', 'self')).toBeUndefined();
  });

  test('lead nowhere outside when they are not to be followed', () => {
    const roots = rootsOf({ followSymlinks: false });
    expect(roots.list('base').files).toEqual(['a', 'inner', 'sub/b']);
    expect(['inner', 'outer', 'out/c'].map((path) => textOf(roots, path))).toEqual(['first', undefined, undefined]);
  });

  test('can be ignored', () => {
    const roots = rootsOf({ ignoreSymlinks: true });
    expect(roots.list('base').files).not.toContain('inner');
    expect(textOf(roots, 'inner')).toBeUndefined();
  });
});

test('ignored files are neither listed nor found', () => {
  folder.write({ 'root/.git/config': '', 'root/a.swp': '' });
  const roots = rootsOf({ ignoreGlobs: ['*.swp'], ignoreRegexes: ['/\\.git($|/)'] });
  expect(roots.list('base')).toMatchObject({ files: ['a', 'sub/b'], directories: ['sub'] });
  expect([roots.find('base', 'a.swp'), roots.find('base', '.git/config')]).toEqual([undefined, undefined]);
});

test('a globbed root takes in a folder as soon as it exists', () => {
  const roots = rootsOf({}, ['formulas/*-formula']);
  expect(textOf(roots, 'x')).toBeUndefined();
  folder.write({ 'formulas/b-formula/x': 'b', 'formulas/a-formula/x': 'a', 'formulas/other/y': '' });
  expect(textOf(roots, 'x')).toBe('a');
  expect(roots.list('base').files).toEqual(['x']);
});

test('__env__ stands for any environment that is one plain name', () => {
  const roots = rootsOf({}, ['outside/__env__'], '__env__');
  expect(textOf(roots, 'c', 'shared')).toBe('c');
  expect(roots.environments()).toEqual([]);
  for (const saltenv of ['..', '.', '', '../root', '*', 'a\0']) expect(roots.list(saltenv).files).toEqual([]);
});

test('a hash is remembered only for a file that has settled, and until anything about it changes', () => {
  const roots = rootsOf();
  utimesSync(folder.at('root/a'), 1, 1);
  expect(roots.find('base', 'a')).not.toBe(roots.find('base', 'a'));
  letFilesSettle();
  expect(roots.find('base', 'a')).toBe(roots.find('base', 'a'));

  const changedAt = () => statSync(folder.at('root/a'), { bigint: true }).ctimeNs;
  for (const before = changedAt(); changedAt() === before;) chmodSync(folder.at('root/a'), 0o640);
  folder.write({ 'root/a': 'FIRST' });
  utimesSync(folder.at('root/a'), 1, 1);
  expect(roots.find('base', 'a')).toEqual({ hash: hashOf('FIRST'), size: 5, mode: 0o640 });
});

test('a large file is hashed once, without blocking', async () => {
  const contents = Buffer.alloc(3_000_000, 'ab');
  folder.write({ 'root/large': contents });
  letFilesSettle();
  const roots = rootsOf();
  const finding = roots.find('base', 'large');
  expect(finding).toBeInstanceOf(Promise);
  expect(roots.find('base', 'large')).toBe(finding);
  expect(await finding).toMatchObject({ hash: hashOf(contents), size: contents.length });
  expect(hashOf(await roots.read('base', 'large'))).toBe(hashOf(contents));
});

test('a file too large for memory is refused', () => {
  truncateSync(folder.at('root/a'), 2 ** 30);
  expect(() => rootsOf().read('base', 'a')).toThrow('the limit is 256 MB');
});
