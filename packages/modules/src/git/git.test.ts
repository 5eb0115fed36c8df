import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { ScratchHost } from '../host.fixture';

jest.setTimeout(60_000);

let host;
const env = { ...process.env, GIT_AUTHOR_NAME: 'Dev', GIT_COMMITTER_NAME: 'Dev', EMAIL: 'dev@example.com' };
const sh = (command) => execSync(command, { cwd: host.out, env, encoding: 'utf8', stdio: 'pipe' }).trim();
const commit = (text, repo = 'origin') =>
  sh(`cd ${repo} && echo ${text} > version && git add . && git commit -qm ${text} && git rev-parse HEAD`);
const apply = async (fun, args = '', name = '@OUT@/origin') =>
  (await host.apply(`git.${fun} {name: '${name}', target: @OUT@/app, ${args}}`))[0];
const failure = (text) => ({ result: false, changes: {}, comment: expect.stringContaining(text) });
const asRoot = process.getuid() === 0 ? test : test.skip;

beforeEach(() => {
  host = new ScratchHost();
  sh('git init -qb main origin');
  commit('one');
});
afterEach(() => host.remove());

test('local work goes only as far as force_reset allows', async () => {
  await apply('latest');
  host.write({ 'out/app/version': 'mine' });
  expect((await apply('latest', 'force_reset: remote-changes')).changes).toEqual({});
  expect((await apply('latest', 'force_reset: True')).changes).toEqual({ 'forced update': true });
  const old = commit('local', 'app');
  expect(await apply('latest')).toMatchObject(failure('not a fast-forward'));
  const next = commit('two');
  expect((await apply('latest', 'force_reset: remote-changes')).changes).toEqual({
    'forced update': true,
    revision: { old, new: next },
  });
});

test('tags follow the repository, and one that moved needs force_reset', async () => {
  sh('git -C origin tag -am old old && git -C origin tag -am live live');
  await apply('latest', 'rev: live');
  commit('two');
  sh('cd origin && git tag -d old && git tag -fam live live && git tag new');
  expect(await apply('latest', 'rev: live')).toMatchObject(failure('has moved'));
  expect((await apply('latest', 'rev: live, force_reset: True')).changes).toMatchObject({
    new_tags: ['new'],
    deleted_tags: ['old'],
  });
  expect([host.read('out/app/version'), sh('git -C app tag')]).toEqual(['two\n', 'live\nnew']);
});

test('a shallow clone stays shallow as it follows its branch', async () => {
  sh('git -C origin tag first');
  commit('two');
  const follow = () => apply('latest', 'rev: main, depth: 1', 'file://@OUT@/origin');
  await follow();
  commit('three');
  expect(await follow()).toMatchObject({ result: true });
  expect([(await follow()).changes, sh('git -C app rev-list --count HEAD')]).toEqual([{}, '2']);
});

test('a mirror gets new refs', async () => {
  await apply('latest', 'mirror: True');
  const next = commit('two');
  expect((await apply('latest', 'mirror: True')).changes).toMatchObject({
    refs: ['refs/heads/main'],
    revision: { new: next },
  });
  expect(sh('git -C app rev-parse main')).toBe(next);
});

test('detached finds a short id that the checkout lacks', async () => {
  await apply('detached', 'rev: main');
  const next = commit('two');
  expect((await apply('detached', `rev: '${next.slice(0, 8)}'`)).changes).toMatchObject({ HEAD: { new: next } });
  expect(sh('git -C app rev-parse --abbrev-ref HEAD')).toBe('HEAD');
});

test('a damaged checkout does not stand for the one around it', async () => {
  sh('git clone -q origin outer && mkdir -p outer/app/.git && echo mine > outer/version');
  const [result] = await host.apply('git.latest {name: @OUT@/origin, target: @OUT@/outer/app, force_reset: True}');
  expect([result.result, host.read('out/outer/version')]).toEqual([false, 'mine\n']);
});

test.each([
  ['', '--upload-pack=touch @OUT@/ran'],
  ['rev: --output=@OUT@/ran', undefined],
  ['branch: -f', undefined],
  ['remote: -x', undefined],
])('nothing is taken for an option: %s %s', async (args, name) => {
  expect(await apply('latest', args, name)).toMatchObject(failure('dash'));
  expect(fs.readdirSync(host.out)).toEqual(['origin']);
});

test('a password reaches the server, and no return', async () => {
  sh('git -C origin update-server-info');
  const url = await host.serve(({ url, headers }, response) => {
    const file = `${host.out}/origin/.git${url.replace(/\?.*/, '')}`;
    if (headers.authorization !== `Basic ${btoa('ann:secret')}`)
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    else if (fs.existsSync(file)) response.end(fs.readFileSync(file));
    else response.writeHead(404).end();
  });
  const login = (password) => url.replace('//', `//ann:${password}@`);
  const results = [
    await apply('latest', '', login('secret-old')),
    await apply('latest', '', login('secret/x')),
    await apply('latest', '', login('secret')),
  ];
  expect(results.map(({ result }) => result)).toEqual([false, false, true]);
  const answers = [
    await host.call('git.remotes', '@OUT@/app'),
    await host.call('git.config_get', 'remote.origin.url', '@OUT@/app'),
  ];
  expect(JSON.stringify([results, answers, await apply('latest')])).not.toContain('secret');
});

test('settings keep their values whole, and several go only with all', async () => {
  const set = (fun, args) => `git.config_${fun} {name: site.Tags, repo: @OUT@/origin, ${args}}`;
  const results = await host.apply(
    set('set', 'multivar: ["-a", "b\\n[core]", "c.(d"]'),
    set('unset', ''),
    set('unset', 'value_regex: ^c'),
  );
  expect(results.map(({ result }) => result)).toEqual([true, false, true]);
  expect((await host.call('git.config_get', 'site.tags', '@OUT@/origin', 'all=True')).value).toEqual([
    '-a',
    'b\n[core]',
  ]);
});

test("the functions answer in Salt's shapes", async () => {
  const value = async (fun, ...words) => (await host.call(`git.${fun}`, '@OUT@/app', ...words)).value;
  expect(await value('clone', '@OUT@/origin')).toBe(true);
  const [old, next] = [await value('revision'), commit('two')];
  sh('git -C origin tag v2 && git -C origin branch side');
  expect(await value('fetch')).toEqual({
    'new branches': ['side'],
    'new tags': ['v2'],
    'updated branches': { main: { old, new: next } },
  });
  await value('merge', 'origin/main', 'opts=--ff-only');
  host.write({ 'out/app/version': 'mine', 'out/app/a b': '' });
  expect(await value('status')).toEqual({ modified: ['version'], untracked: ['a b'] });
  expect([await value('revision'), await value('list_tags'), await value('list_branches')]).toEqual([
    next,
    ['v2'],
    ['main'],
  ]);
  await expect(value('checkout', 'nowhere')).rejects.toThrow('git failed');
});

asRoot('a checkout belongs to its user, also after an update', async () => {
  sh('mkdir app && chown -R nobody origin app');
  await apply('latest', 'user: nobody');
  sh('chown -R root origin');
  commit('two');
  sh('chown -R nobody origin');
  expect(await apply('latest', 'user: nobody')).toMatchObject({ result: true });
  expect([sh('find app ! -user nobody'), host.read('out/app/version')]).toEqual(['', 'two\n']);
});
