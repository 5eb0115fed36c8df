import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { Fleet } from '../support/fleet';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ files: { 'src/motd': 'hello\n', 'src/site/css/main': 'body', 'dest/keep': '' } });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {}, web2: {} });
});
afterAll(() => fleet.remove());

async function copy(...args) {
  const { code, stdout, stderr } = await fleet.start('salt-cp', 'master', ['--out=json', ...args], {
    cwd: fleet.path('src'),
  }).finished;
  return { code, stderr, printed: stdout && JSON.parse(stdout) };
}
const modeOf = (name) => fs.statSync(fleet.path(name)).mode & 0o777;

test('a large binary file reaches each minion whole and private, and no daemon keeps a copy', async () => {
  const bytes = randomBytes(5_000_000);
  fs.writeFileSync(fleet.path('src/blob'), bytes, { mode: 0o600 });
  const dest = fleet.path('dest/renamed');
  expect(await copy('web*', 'blob', dest)).toMatchObject({
    code: 0,
    printed: { web1: { [dest]: true }, web2: { [dest]: true } },
  });
  expect([fs.readFileSync(dest).equals(bytes), modeOf('dest/renamed')]).toEqual([true, 0o600]);
  const kept = ['master', 'web1'].flatMap((name) =>
    fs
      .readdirSync(fleet.path(name), { recursive: true })
      .filter((file) => fs.statSync(fleet.path(name, file)).size >= bytes.length),
  );
  expect(kept).toEqual([]);
});

test('files and folders go into a folder, empty ones too', async () => {
  fs.mkdirSync(fleet.path('src/site/inbox'));
  fleet.write({ 'src/site/empty?': '' });
  expect(await copy('-L', 'web1', '-C', 'motd', 'site', fleet.path('dest/new/deep'))).toMatchObject({ code: 0 });
  expect(fs.readdirSync(fleet.path('dest/new/deep'), { recursive: true }).sort()).toEqual([
    'motd',
    'site',
    'site/css',
    'site/css/main',
    'site/empty?',
    'site/inbox',
  ]);
  expect(await copy('web1', 'site/css/', fleet.path('dest/flat'))).toMatchObject({ code: 0 });
  expect(fleet.read('dest/flat/main')).toBe('body');
});

test('a file that exists keeps its mode, unless the copy is chunked', async () => {
  fs.writeFileSync(fleet.path('dest/motd'), '', { mode: 0o600 });
  await copy('web1', 'motd', fleet.path('dest'));
  expect([fleet.read('dest/motd'), modeOf('dest/motd')]).toEqual(['hello\n', 0o600]);
  await copy('-C', 'web1', 'motd', fleet.path('dest'));
  expect(modeOf('dest/motd')).toBe(modeOf('src/motd'));
});

test('the exit code tells of every failure', async () => {
  const dest = fleet.path('nowhere/motd');
  expect(await copy('web1', 'motd', dest)).toMatchObject({
    code: 1,
    printed: { web1: { [dest]: expect.stringContaining('does not exist') } },
  });
  expect(await copy('web1', 'nothing', dest)).toMatchObject({ code: 1, stderr: 'ERROR: nothing does not exist\n' });
  expect(await copy('db*', 'motd', dest)).toMatchObject({ code: 2 });
  expect(await copy('web1', 'motd')).toMatchObject({ code: 64 });
  await fleet.daemon('web2').stop();
  expect(await copy('web*', 'motd', fleet.path('dest'))).toMatchObject({
    code: 1,
    printed: { web2: expect.stringContaining('did not return') },
  });
});
