import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { ageSnapshots, spyOnGit } from '../../../../test/support/repository';
import { writeFiles } from '../../../../test/support/scratch';
import { waitFor } from '../../../../test/support/wait';
import { GitSite } from './site.fixture';

const LOCAL = 'gitfs_remotes: ["@/states"]';

let site, repository, server;
beforeEach(() => {
  site = new GitSite();
  repository = site.repository('states');
  repository.commit({ motd: 'one', same: 'same' });
});
afterEach(async () => {
  jest.restoreAllMocks();
  await site.remove();
  server?.close().closeAllConnections();
});

const withVariables = (variables) => jest.replaceProperty(process, 'env', { ...process.env, ...variables });

/** Serves the repository as plain files to a client that `admits` lets in, and gives the host and path. */
async function serveOverHttp(admits) {
  repository.git('update-server-info');
  server = http.createServer((request, response) => {
    if (!admits(request, response)) return;
    const file = site.path(`states/.git${new URL(request.url, 'http://host').pathname}`);
    if (fs.existsSync(file)) response.end(fs.readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  withVariables({ no_proxy: '127.0.0.1' });
  return `127.0.0.1:${server.address().port}/`;
}

const only =
  (login) =>
  ({ headers }, response) => {
    if (headers.authorization === `Basic ${btoa(login)}`) return true;
    response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
    return false;
  };

test('a force push and a deleted branch change new snapshots only, and old commits go when no job needs them', async () => {
  repository.branch('dev', { motd: 'of dev' });
  await site.serve(LOCAL);
  const first = site.remotes.snapshot;
  const oldFile = site.trees().states.localPath('base', 'motd');
  expect(await site.fetch()).toMatchObject([{ hasChanged: false }]);

  repository.git('branch', '--delete', '--force', 'dev');
  repository.git('checkout', '--quiet', '--orphan', 'anew');
  repository.commit({ motd: 'two' });
  repository.git('branch', '--move', '--force', 'master');
  repository.branch('dev/next', {});
  expect(await site.fetch()).toMatchObject([{ hasChanged: true }]);
  expect(site.trees().states.environments()).toEqual(['base', 'dev/next']);
  expect(await site.text('base', 'motd')).toBe('two');

  site.inUse.add(first);
  ageSnapshots(site.cacheDir);
  await site.fetch();
  expect([await site.text('base', 'motd', first), await site.text('dev', 'motd', first)]).toEqual(['one', 'of dev']);

  site.inUse.clear();
  await site.fetch();
  expect(() => site.trees(first)).toThrow('no longer kept');
  expect(fs.existsSync(oldFile)).toBe(false);
  expect([await site.text('base', 'motd'), await site.text('base', 'same')]).toEqual(['two', 'same']);
});

test('a remote that is lost or emptied leaves its last commit in use, also after a restart', async () => {
  await site.serve(LOCAL);
  fs.renameSync(site.path('states'), site.path('away'));
  const [{ fault }] = await site.serve(LOCAL);
  expect(fault).toMatch(/states, so its last commits stay in use: .*does not appear to be a git repository/);
  expect(site.logged).toContain(fault);

  const emptied = site.repository('states');
  expect((await site.fetch())[0].fault).toContain('stay in use');
  expect(await site.text('base', 'motd')).toBe('one');
  emptied.commit({ motd: 'two' });
  await site.fetch();
  expect(await site.text('base', 'motd')).toBe('two');
  expect(site.logged.at(-1)).toContain('can be fetched again');
});

test('one that was never fetched fails every environment, even where another has the file', async () => {
  const outcomes = await site.serve('gitfs_remotes: ["@/states", "@/nowhere"]');
  expect(outcomes[1].fault).toContain('so runs that need it fail');
  await expect(site.text('base', 'motd')).rejects.toThrow('nowhere has never been fetched');
  expect(() => site.trees().states.list('dev')).toThrow('never been fetched');
});

test('one that hangs is given up, with all its processes, and holds up no other', async () => {
  const waiting = new Set();
  let isHanging = false;
  const address = await serveOverHttp(({ socket }) => {
    if (isHanging) waiting.add(socket.on('close', () => waiting.delete(socket)));
    return !isHanging;
  });
  await site.serve(`gitfs_remotes: ["http://${address}"]`);
  isHanging = true;
  await site.open(`gitfs_remotes: ["http://${address}", "@/states"]`);
  const [far, near] = site.remotes.repositories.map((each) => site.remotes.update(each));
  expect(await Promise.race([far, near])).toMatchObject({ hasChanged: true });
  await waitFor('the request', () => waiting.size > 0);

  const [{ fault }] = await site.serve(`gitfs_remotes: ["http://${address}"]\ngit_fetch_timeout: 1`);
  expect(fault).toContain('stay in use: it gave no answer for 1 s');
  expect(await site.text('base', 'motd')).toBe('one');
  await waitFor('the connections to close', () => waiting.size === 0);
});

test('a lock that a killed git left, or a cache that was deleted, is mended by the next fetch', async () => {
  await site.serve(LOCAL);
  const [mirror] = fs.readdirSync(`${site.cacheDir}/brine/git-1/mirrors`);
  writeFiles(`${site.cacheDir}/brine/git-1/mirrors/${mirror}`, { 'refs/remotes/origin/master.lock': '' });
  repository.commit({ motd: 'two' });
  expect(await site.fetch()).toMatchObject([{ hasChanged: true }]);
  for (const part of ['/brine/git-1/objects', '']) {
    fs.rmSync(site.cacheDir + part, { recursive: true });
    await expect(site.text('base', 'motd')).rejects.toThrow(/is incomplete|no longer kept/);
    await site.fetch();
    expect(await site.text('base', 'motd')).toBe('two');
  }
});

test('a shallow clone serves as a remote', async () => {
  repository.commit({ motd: 'two' });
  repository.git('clone', '--quiet', '--depth=1', `file://${repository.folder}`, site.path('shallow'));
  await site.serve('gitfs_remotes: ["@/shallow"]');
  expect(await site.text('base', 'motd')).toBe('two');
});

test('fetches that break off within a pack leave none of it behind', async () => {
  repository.commit({ large: randomBytes(300_000).toString('hex') });
  const cut = `[uploadpack]\npackObjectsHook = "f() { \\"$@\\" | head -c 200000; }; f"\n`;
  writeFiles(site.folder, { gitconfig: cut });
  withVariables({ GIT_CONFIG_GLOBAL: site.path('gitconfig') });
  expect((await site.serve(LOCAL))[0].fault).toContain('early EOF');
  expect(fs.readdirSync(site.cacheDir, { recursive: true }).filter((name) => name.includes('/pack/'))).toEqual([]);
});

test('a fetch starts as many processes for a thousand files and many branches as for two', async () => {
  const spy = spyOnGit(site.path('spy'));
  withVariables(spy.env);
  const counted = async (work) => {
    const before = spy.calls().length;
    await work();
    return spy.calls().length - before;
  };
  await site.open(LOCAL);
  const few = await counted(() => site.fetch());
  repository.commit(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`${n % 30}/${n}`, `${n % 100}`])));
  for (const name of ['a', 'b', 'c']) repository.branch(name, { name });
  fs.rmSync(site.cacheDir, { recursive: true });
  expect([few, await counted(() => site.fetch())]).toEqual([7, 7]);
  expect(await counted(() => expect(site.trees().states.list('c').files).toHaveLength(1003))).toBe(0);
});

test.each([
  ['its address', (address, password) => `gitfs_remotes: ["http://deploy:${encodeURIComponent(password)}@${address}"]`],
  [
    'its parameters',
    (address, password) =>
      `gitfs_remotes: ["http://${address}": [user: deploy, insecure_auth: True]]\ngitfs_password: ${JSON.stringify(password)}`,
  ],
])('a password in %s reaches the server, and no command line, message or file', async (_, settingsFor) => {
  const password = `hunter2 '$(x)" /@:\\n`;
  const address = await serveOverHttp(only(`deploy:${password}`));
  const spy = spyOnGit(site.path('spy'));
  writeFiles(site.folder, { gitconfig: `[credential]\nhelper = store --file ${site.path('stored')}\n` });
  withVariables({ ...spy.env, GIT_CONFIG_GLOBAL: site.path('gitconfig') });

  expect((await site.serve(settingsFor(address, 'hunter3')))[0].fault).toContain('Authentication failed');
  await site.serve(settingsFor(address, password));
  expect(await site.text('base', 'motd')).toBe('one');
  expect(spy.calls().join()).toContain(`-- http://${address}`);
  expect(site.logged.join()).not.toContain('hunter');
  expect(() => execFileSync('grep', ['-r', 'hunter', site.folder])).toThrow(expect.objectContaining({ status: 1 }));
});

test.each([
  ['deploy', 'hunter2'],
  ['hunter3', ''],
])("the name %s alone in an address chooses among git's own logins, or is a token", async (name, password) => {
  const address = await serveOverHttp(only(`${name}:${password}`));
  const stored = `http://other:wrong@${address}\nhttp://deploy:hunter2@${address}\n`;
  writeFiles(site.folder, { stored, gitconfig: `[credential]\nhelper = store --file ${site.path('stored')}\n` });
  const spy = spyOnGit(site.path('spy'));
  withVariables({ ...spy.env, GIT_CONFIG_GLOBAL: site.path('gitconfig') });
  await site.serve(`gitfs_remotes: ["http://${name}@${address}"]`);
  expect(await site.text('base', 'motd')).toBe('one');
  expect(spy.calls().join()).not.toContain('hunter');
});

test('ssh gets the key, and its passphrase only when it asks for that', async () => {
  const key = site.path("deploy's key");
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', 'open $esame', '-f', key]);
  // It opens the key as ssh does, and then runs the remote command here.
  const ssh = `#!/bin/sh
    [ "$1" = -i ] && ssh-keygen -y -f "$2" > /dev/null < /dev/null || exit 255
    "$SSH_ASKPASS" "git@host's password: " && exit 255
    for last; do :; done; exec sh -c "git \${last#git-}"`;
  writeFiles(site.folder, { 'bin/ssh': ssh });
  fs.chmodSync(site.path('bin/ssh'), 0o755);
  withVariables({ GIT_SSH_COMMAND: site.path('bin/ssh') });
  const settings = `gitfs_remotes: ["git@127.0.0.1:@/states"]\ngitfs_privkey: "${key}"\ngitfs_passphrase: `;

  expect((await site.serve(`${settings}wrong`))[0].fault).toContain('incorrect passphrase');
  await site.serve(`${settings}open $esame`);
  expect(await site.text('base', 'motd')).toBe('one');
});
