import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { ScratchHost } from '../host.fixture';

let host;
beforeEach(() => {
  host = new ScratchHost();
  host.write({ 'out/d/e/g': 'g\n', 'out/old/kept': '', 'out/f': 'a=1' });
  fs.symlinkSync('e', `${host.out}/d/l`);
  fs.chmodSync(`${host.out}/d/e/g`, 0o640);
});
afterEach(() => host.remove());

const at = (name) => `${host.out}/${name}`;
const listing = (name) => fs.readdirSync(at(name)).sort();
const modeOf = (name) => fs.statSync(at(name)).mode & 0o7777;
const call = async (line) => (await host.call(...`file.${line}`.split(' '))).value;

describe('file.copy', () => {
  test('a folder keeps its links and modes, and takes the place of the old one', async () => {
    await host.apply('file.copy {name: @OUT@/old, source: @OUT@/d, force: true, mode: 700}');
    expect([listing('old'), fs.readlinkSync(at('old/l'))]).toEqual([['e', 'l'], 'e']);
    expect([modeOf('old'), modeOf('old/e/g')]).toEqual([0o700, 0o640]);
  });

  test('a change deep in the source is copied again', async () => {
    const state = 'file.copy {name: @OUT@/new, source: @OUT@/d, force: true}';
    await host.apply(state);
    host.write({ 'out/d/e/g': 'h\n' });
    await host.apply(state);
    expect(host.read('out/new/e/g')).toBe('h\n');
  });

  test('a failure half way leaves the old folder, and no draft', async () => {
    execFileSync('mkfifo', [at('d/e/pipe')]);
    const [{ comment }] = await host.apply('file.copy {name: @OUT@/old, source: @OUT@/d, force: true}');
    expect([comment, listing('old'), listing('')]).toEqual([
      expect.stringContaining('pipe'),
      ['kept'],
      ['d', 'f', 'old'],
    ]);
  });
});

describe('file.tidied', () => {
  beforeEach(() => fs.utimesSync(at('d/e/g'), 1, 1));

  test.each([
    ['age: 30', ['d/e/g']],
    ['age: 30, size: 3', ['d/e/g', 'f']],
    ['age: 30, size: 3, age_size_logical_operator: AND', []],
    ['age: 30, size: 3, age_size_only: size', ['f']],
    ['size: 1K', []],
    ['matches: [old, e, g], rmdirs: true', ['d/e', 'd/e/g']],
    ['exclude: [".*/d/e/"], full_path_match: true, rmlinks: false', ['f', 'old/kept']],
  ])('%s removes %j', async (args, names) => {
    const [{ changes }] = await host.apply(`file.tidied {name: @OUT@, ${args}}`);
    expect((changes.removed ?? []).sort()).toEqual(names.map(at));
    expect(names.filter((name) => fs.existsSync(at(name)))).toEqual([]);
  });
});

describe('functions', () => {
  test.each([
    ['write @OUT@/f x 1', 'x\n1\n'],
    ['append @OUT@/f args=b=2', 'a=1\nb=2\n'],
    ['prepend @OUT@/f x', 'x\na=1'],
    ['replace @OUT@/f a b', 'b=1'],
    ['replace @OUT@/f a b dry_run=True', 'a=1'],
    ['line @OUT@/f x match=^a mode=replace', 'x'],
    ['comment @OUT@/f ^a', '#a=1'],
    ['blockreplace @OUT@/f S E x append_if_not_found=True append_newline=True', 'a=1\nS\nx\nE\n'],
    ['truncate @OUT@/f 1', 'a'],
    ['copy @OUT@/d/l/g @OUT@/f', 'g\n'],
    ['move @OUT@/d/e/g @OUT@/f', 'g\n'],
    ['symlink d/e/g @OUT@/f force=True', 'g\n'],
  ])('%s leaves %j', async (line, after) => {
    await call(line);
    expect(host.read('out/f')).toBe(after);
  });

  test.each([
    ['remove @OUT@/d', true],
    ['remove @OUT@/none', false],
    ['rmdir @OUT@/d', false],
    ['set_mode @OUT@/f 0600', '0600'],
    ['readlink @OUT@/d/l', 'e'],
    ['diskusage @OUT@', 5],
    ['path_exists_glob @OUT@/*/k?pt', true],
    ['check_hash @OUT@/old/kept d41d8cd98f00b204e9800998ecf8427e', true],
    ['grep @OUT@/f A -i', { retcode: 0, stdout: 'a=1', stderr: '' }],
    [
      'find @OUT@/* type=f mindepth=1 print=name,size',
      [
        ['g', 2],
        ['kept', 0],
      ],
    ],
    ['find @OUT@ type=l print=name', ['l']],
    ['find @OUT@ size=3b mtime=-1h grep=^a iname=F print=name', ['f']],
    ['find @OUT@ mtime=1d', []],
  ])('%s returns %j', async (line, value) => expect(await call(line)).toEqual(value));

  test.each([
    ['remove /', 'root folder'],
    ['copy @OUT@/d @OUT@/new', 'recurse=True'],
    ['copy @OUT@/d @OUT@/d/e/new recurse=True', 'one holds the other'],
    ['move @OUT@/d @OUT@/f', 'already exists'],
    ['symlink d @OUT@/f', 'force=True'],
    ['chown @OUT@/f no-such-account', 'does not exist'],
    ['find @OUT@ mtime=30', 'an age such as'],
  ])('%s fails', (line, message) => expect(call(line)).rejects.toThrow(message));

  test('copy adds to a folder that exists, and mkdir gives each new folder the mode', async () => {
    await call('copy @OUT@/d @OUT@/old recurse=True');
    await call('mkdir @OUT@/a/b mode=710');
    expect([listing('old'), modeOf('a'), modeOf('a/b')]).toEqual([['e', 'kept', 'l'], 0o710, 0o710]);
  });

  test('a backup can be listed, restored and deleted', async () => {
    await host.apply('file.managed {name: @OUT@/f, contents: newer, mode: 640, backup: minion}');
    await call('restore_backup @OUT@/f 0');
    expect([host.read('out/f'), modeOf('f')]).toEqual(['a=1', 0o640]);
    expect(await call('list_backups @OUT@/f')).toMatchObject({ 0: { Size: 6 }, 1: { Size: 3 } });
    await call('delete_backup @OUT@/f 1');
    expect(Object.keys(await call('list_backups @OUT@/f'))).toEqual(['0']);
  });
});
