import fs from 'node:fs';
import { ScratchHost } from '../host.fixture';
import { absolutePath } from '../host/paths';

let host;
beforeEach(() => {
  host = new ScratchHost();
  host.write({ 'out/d/top': '', 'out/d/sub/row': '', 'out/d/sub/deep/cell': '', 'out/outside': '' });
});
afterEach(() => host.remove());

const modeOf = (name) => fs.statSync(`${host.out}/${name}`).mode & 0o777;
const changedBy = async (args) => {
  const [{ changes }] = await host.apply(`file.directory {name: @OUT@/d, dir_mode: 710, file_mode: 400, ${args}}`);
  return Object.keys(changes)
    .map((path) => path.replace(`${host.out}/`, ''))
    .sort();
};

describe('recurse', () => {
  test.each([
    ['recurse: [mode], max_depth: 0', ['d', 'd/top']],
    ['recurse: [mode], max_depth: 1', ['d', 'd/sub', 'd/sub/row', 'd/top']],
    ['recurse: [mode, ignore_files], children_only: true', ['d/sub', 'd/sub/deep']],
    ['recurse: [mode, ignore_dirs]', ['d', 'd/sub/deep/cell', 'd/sub/row', 'd/top']],
    ['recurse: [mode, silent]', ['recursion']],
  ])('%s', async (args, paths) => expect(await changedBy(args)).toEqual(paths));

  test('goes through a link only when asked to', async () => {
    fs.symlinkSync('../outside', `${host.out}/d/link`);
    await changedBy('recurse: [mode]');
    expect(modeOf('outside')).not.toBe(0o400);
    expect(await changedBy('recurse: [mode], follow_symlinks: true')).toEqual(['d/link']);
    expect(modeOf('outside')).toBe(0o400);
  });

  (process.platform === 'linux' ? test : test.skip)('reaches a name that is not UTF-8', async () => {
    const name = Buffer.from(`${host.out}/d/caf\xe9`, 'latin1');
    fs.writeFileSync(name, '');
    await changedBy('recurse: [mode]');
    expect(fs.statSync(name).mode & 0o777).toBe(0o400);
  });
});

describe('clean', () => {
  const left = () => fs.readdirSync(`${host.out}/d`, { recursive: true }).sort();

  test.each([
    ['*/cell', ['sub', 'sub/deep', 'sub/deep/cell']],
    ['E@^t', ['top']],
  ])('spares what %s matches, and removes a link without going through it', async (pattern, paths) => {
    fs.symlinkSync('..', `${host.out}/d/up`);
    await host.apply(`file.directory {name: @OUT@/d, clean: true, exclude_pat: '${pattern}'}`);
    expect([left(), host.read('out/outside')]).toEqual([paths, '']);
  });

  test('spares all that is in a folder which a required state manages', async () => {
    await host.apply(
      'file.directory {name: @OUT@/d/sub/, require_in: [{file: s1}]}',
      'file.directory {name: @OUT@/d, clean: true}',
    );
    expect(left()).toEqual(['sub', 'sub/deep', 'sub/deep/cell', 'sub/row']);
  });
});

test.each([
  ['name: @OUT@/d, recurse: [user]', 'no user is given'],
  ['name: @OUT@/d, recurse: [owner]', 'one of user, group'],
  ['name: @OUT@/d, clean: true, max_depth: 1', 'cannot both'],
  ['name: @OUT@/d/top, backupname: @OUT@/outside', 'already at the backupname'],
  ['name: @OUT@/d/top, backupname: @OUT@/d, force: true', 'holds the very file'],
  ['name: @OUT@/d/top/below, makedirs: true', 'does not exist'],
])('%s fails', async (args, message) => {
  expect(await host.apply(`file.directory {${args}}`)).toMatchObject([
    { result: false, comment: expect.stringContaining(message) },
  ]);
});

test('file.absent refuses the root folder, however it is spelt', async () => {
  const results = await host.predict(...['/', '//', '/.', '/usr/..'].map((name) => `file.absent {name: ${name}}`));
  expect(results.map(({ result }) => result)).toEqual([false, false, false, false]);
});

test('.. after a link leads where the system would go', async () => {
  fs.symlinkSync('d/sub', `${host.out}/link`);
  expect(await absolutePath(`${host.out}/link/../top`)).toBe(`${host.out}/d/top`);
});
