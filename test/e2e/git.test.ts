import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { ageSnapshots, Repository, spyOnGit } from '../support/repository';
import { waitFor } from '../support/wait';
import { Hold } from './hold';
import { jidIn, jobOnce } from './job-records';

/** Each place that a run reads from says which version it is. */
const treeOf = (version) => ({
  'pillar/top.sls': "base: {'*': [data]}",
  'pillar/data.sls': `version: ${version}`,
  'salt/_modules/app.js': `export default (kit) => [
    kit.defineQuery({ name: 'app.version', summary: 'Of the site.', parameters: {}, run: () => '${version}' })];`,
  'salt/_pillar/own.mjs': "export { default } from './lib/own.mjs';",
  'salt/_pillar/lib/own.mjs': `export default () => ({ own: '${version}' });`,
  'salt/file.j2': `file ${version}, pillar {{ pillar.version }} {{ pillar.own }}, module {{ salt.app.version() }}`,
  'salt/late.sls': `delayed ${version}, fresh pillar {{ pillar.version }}: test.nop`,
  'salt/run.sls': `
state ${version}:
  cmd.run:
    - name: {{ pillar.get('hold', 'true') | json }}
    - reload_pillar: True
{{ opts.cachedir }}/made:
  file.managed:
    - source: salt://file.j2
    - template: jinja
    - delayed_render:
      - sls: late`,
  'salt/top.sls': "base: {'*': [run]}",
});

let fleet, repository, spy, settings;
beforeAll(async () => {
  fleet = await Fleet.create();
  repository = new Repository(fleet.path('site'));
  repository.commit(treeOf('first'));
  spy = spyOnGit(fleet.path('spy'));
  settings = {
    fileserver_backend: ['roots', 'gitfs'],
    gitfs_remotes: [{ [repository.folder]: [{ root: 'salt' }, { name: 'site' }] }],
    ext_pillar: [{ git: [{ [`__env__ ${repository.folder}`]: [{ root: 'pillar' }] }] }, { own: null }],
    gitfs_update_interval: 3600,
  };
  configureMaster(settings);
  await startMaster();
  await fleet.startMinions({ web1: { recon_default: 50 }, web2: { recon_default: 50 } });
});
afterAll(() => fleet.remove());

function configureMaster(more) {
  fleet.write({ 'master/master.d/git.conf': JSON.stringify(more) });
}

const startMaster = () => fleet.startMaster('master', { env: { ...spy.env, no_proxy: '127.0.0.1' } });

async function publish(version) {
  const commit = repository.commit(treeOf(version));
  expect(await fleet.run('salt-run', 'fileserver.update')).toMatchObject({ code: 0, stdout: 'True\n' });
  return commit;
}

/** Publishes a version, and has the master remove all that no job needs. */
async function replaceWith(version) {
  await publish(version);
  ageSnapshots(fleet.path('master/var/cache/salt/master'));
  await fleet.run('salt-run', 'fileserver.update');
}

const holding = (hold) => `pillar=${JSON.stringify({ hold: hold.command })}`;

/** The distinct versions that a minion's run saw, in its results and in the file that it made. */
function versionsSeen(minion, returned) {
  const [state, , delayed] = Object.values(returned).map(({ __id__ }) => __id__);
  const text = `${state}, ${delayed}, ${fleet.read(`${minion}/var/cache/salt/minion/made`)}`;
  const shape = /^state (\w+), delayed (\w+), fresh pillar (\w+), file (\w+), pillar (\w+) (\w+), module (\w+)\s*$/;
  return [...new Set(shape.exec(text)?.slice(1) ?? [text])];
}

test('a highstate runs from git and starts no git, and its job records each revision', async () => {
  const dev = repository.branch('dev', { 'salt/top.sls': 'dev: {web2: [extra]}', 'salt/extra.sls': 'extra: test.nop' });
  const master = await publish('plain');
  const folder = new Repository(fleet.path('salt')).commit();
  const before = spy.calls().length;
  const { web1, web2 } = await fleet.json('salt', '*', 'state.apply');
  expect(versionsSeen('web1', web1)).toEqual(['plain']);
  expect(Object.values(web2).at(-1).__id__).toBe('extra');
  expect(before).toBeGreaterThan(0);
  expect(spy.calls().length).toBe(before);

  const [{ JID }] = await fleet.json('salt-run', 'jobs.list_jobs_filter', '1');
  expect((await fleet.json('salt-run', 'jobs.list_job', JID)).Revisions).toEqual({
    [repository.folder]: { dev, master },
    [fleet.path('salt')]: { master: folder },
  });
  expect(await fleet.json('salt-run', 'fileserver.envs', 'backend=gitfs')).toEqual(['base', 'dev']);
  repository.git('branch', '--delete', '--force', 'dev');
  const id = `__env__ ${repository.folder}`;
  expect(await fleet.json('salt-run', 'git_pillar.update')).toEqual({ [id]: true });
  expect(await fleet.json('salt-run', 'git_pillar.update', 'repo=' + repository.folder)).toEqual({ [id]: null });
  expect((await fleet.salt('web1', 'state.apply', 'extra', 'saltenv=dev')).stdout).toContain('no such environment');
});

test('a batch sees one commit to its last minion, while other jobs see the next', async () => {
  await publish('old');
  const hold = new Hold(fleet, 'batch');
  const batch = fleet.json('salt', '--batch-size=1', '*', 'state.apply', holding(hold));
  await hold.reached();
  await replaceWith('new');
  const others = await fleet.json(
    'salt',
    '*',
    'app.version,cp.get_file_str,pillar.items',
    ',',
    'salt://late.sls',
    ',',
    'version',
  );
  for (const answers of Object.values(others))
    expect(JSON.stringify(answers).match(/old|new/g)).toEqual(['new', 'new', 'new']);
  hold.release();
  const { web1, web2 } = await batch;
  expect([versionsSeen('web1', web1), versionsSeen('web2', web2)]).toEqual([['old'], ['old']]);
  expect(await fleet.json('salt', '-I', 'version:new', 'pillar.get', 'version')).toEqual({ web1: 'new', web2: 'new' });
});

test('so do a job and a salt-call that outlast their master, and a job that waits for its minion', async () => {
  await publish('before');
  const [hold, callHold] = [new Hold(fleet, 'restart'), new Hold(fleet, 'call')];
  const jid = jidIn(await fleet.salt('--async', 'web1', 'state.apply', holding(hold)));
  await fleet.daemon('web2').stop();
  const call = fleet.saltCall('web2', '--out=json', 'state.apply', holding(callHold));
  await Promise.all([hold.reached(), callHold.reached()]);
  await publish('waiting');
  const waiting = jidIn(await fleet.salt('--async', '--when-online=10m', 'web2', 'state.apply'));

  await fleet.daemon('master').stop('SIGKILL');
  await startMaster();
  await replaceWith('after');
  hold.release();
  callHold.release();
  const returnOf = async (id, minion) => (await jobOnce(fleet, id, minion, 'returned')).Result[minion].return;
  expect(versionsSeen('web1', await returnOf(jid, 'web1'))).toEqual(['before']);
  expect(versionsSeen('web2', JSON.parse((await call).stdout).local)).toEqual(['before']);
  fleet.launch('web2');
  expect(versionsSeen('web2', await returnOf(waiting, 'web2'))).toEqual(['waiting']);

  await fleet.run('salt-run', 'fileserver.update');
  expect(fs.readdirSync(fleet.path('master/var/cache/salt/master/brine/git-1/snapshots'))).toHaveLength(2);
});

test("an orchestration's steps share its commit, until a step fetches", async () => {
  const hold = new Hold(fleet, 'orchestration');
  const step = (name) => `${name}: {salt.function: [name: app.version, tgt: web1]}\n`;
  const wait = `wait: {cmd.run: [name: ${JSON.stringify(hold.command)}]}\n`;
  repository.commit({
    'salt/orch.sls': `${wait}${step('one')}fetch: {salt.runner: [name: fileserver.update]}\n${step('two')}`,
  });
  await publish('start');
  const run = fleet.json('salt-run', 'state.orchestrate', 'orch');
  await hold.reached();
  await replaceWith('later');
  hold.release();
  expect(JSON.stringify(await run).match(/(?<="web1":")\w+/g)).toEqual(['start', 'later']);
});

test('a masterless salt-call fetches first, keeps its commit while another fetches, and does without a lost remote', async () => {
  fleet.configureMinion('alone', { ...settings, ...fleet.roots, gitfs_update_interval: null, file_client: 'local' });
  repository.commit(treeOf('own'));
  const hold = new Hold(fleet, 'masterless');
  const call = fleet.saltCall('alone', '--out=json', 'state.apply', holding(hold));
  await hold.reached();
  repository.commit(treeOf('next'));
  expect((await fleet.saltCall('alone', 'app.version')).stdout).toContain('next');
  ageSnapshots(fleet.path('alone/var/cache/salt/minion'));
  fs.renameSync(repository.folder, fleet.path('away'));
  const lost = await fleet
    .saltCall('alone', 'app.version')
    .finally(() => fs.renameSync(fleet.path('away'), repository.folder));
  expect(lost).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('next'),
    stderr: expect.stringContaining('stay in use'),
  });
  hold.release();
  expect(versionsSeen('alone', JSON.parse((await call).stdout).local)).toEqual(['own']);
});

test('a remote that was never fetched fails runs and is reported, until the interval brings it', async () => {
  const late = fleet.path('late');
  const ext_pillar = [{ git: [`master ${late}`] }];
  configureMaster({ ...settings, gitfs_remotes: [late], gitfs_update_interval: 1, ext_pillar });
  await fleet.daemon('master').stop();
  await startMaster();
  await fleet.waitForMinion('web1');
  expect((await fleet.salt('web1', 'state.single', 'test.nop', 'name=a')).stdout).toContain(
    'Failed to load ext_pillar git',
  );
  const read = await fleet.salt('web1', 'cp.list_master');
  expect(read).toMatchObject({ code: 1, stdout: expect.stringContaining('late has never been fetched') });
  for (const runner of ['fileserver.update', 'git_pillar.update', 'fileserver.status']) {
    const { code, stdout, stderr } = await fleet.run('salt-run', runner);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('does not appear to be a git repository')]);
  }

  new Repository(fleet.path('draft')).commit({ 'top.sls': "base: {'*': [data]}", 'data.sls': 'arrived: test.nop' });
  fs.renameSync(fleet.path('draft'), late);
  await waitFor('the new pillar', async () =>
    (await fleet.salt('web1', 'pillar.get', 'arrived')).stdout.includes('test.nop'),
  );
  expect((await fleet.salt('web1', 'state.apply')).code).toBe(0);
  expect((await fleet.run('salt-run', 'fileserver.status')).code).toBe(0);
});

test('a password in an address reaches no log, answer, job, pillar or command line', async () => {
  // The master's own port is a server that does not speak HTTP.
  const address = `http://deploy:hunter2@127.0.0.1:${fleet.publishPort}/site.git`;
  const ext_pillar = [{ git: [`master ${address}`] }];
  configureMaster({ ...settings, gitfs_remotes: [address], ext_pillar, pillar_opts: true, log_level_logfile: 'debug' });
  await fleet.daemon('master').stop();
  await startMaster();
  await fleet.waitForMinion('web1');
  const said = [
    await fleet.run('salt-run', 'fileserver.update', `remotes=${address}`),
    await fleet.run('salt-run', 'git_pillar.update', `repo=${address}`),
    await fleet.run('salt-run', 'fileserver.update', address),
    await fleet.salt('web1', 'pillar.items'),
    await fleet.run('salt-run', 'jobs.list_jobs_filter', '3'),
  ].map(({ stdout, stderr }) => stdout + stderr);
  for (const text of [...said, fleet.read('master/var/log/salt/master'), spy.calls().join()]) {
    expect(text).toContain(`127.0.0.1:${fleet.publishPort}/site.git`);
    expect(text).not.toContain('hunter2');
  }
  expect(said[0]).toContain('cannot fetch');
});

test('a master with no git settings starts no git, and still records the revision of a checkout', async () => {
  configureMaster({});
  await fleet.daemon('master').stop();
  const master = new Repository(fleet.path('salt')).commit({ 'plain.sls': 'plain: test.nop' });
  const before = spy.calls().length;
  await startMaster();
  await fleet.waitForMinion('web1');
  expect((await fleet.run('salt-run', 'fileserver.update')).code).toBe(0);
  const jid = jidIn(await fleet.salt('--async', 'web1', 'state.apply', 'plain'));
  const { Result, Revisions } = await jobOnce(fleet, jid, 'web1', 'returned');
  expect([Result.web1.success, Revisions]).toEqual([true, { [fleet.path('salt')]: { master } }]);
  expect(spy.calls().length).toBe(before);
});
