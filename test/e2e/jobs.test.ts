import os from 'node:os';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';
import { Hold } from './hold';
import { jidIn, jobOnce } from './job-records';

const QUICK = { recon_default: 100, recon_max: 200 };

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({
    files: { 'pillar/top.sls': 'base: {db1: [db]}', 'pillar/db.sls': 'tier: sealed-at-rest' },
  });
  await fleet.startMaster();
  await fleet.startMinions({ web1: QUICK, db1: QUICK });
});
afterAll(() => fleet.remove());

const runner = (...args) => fleet.json('salt-run', ...args);
const publish = async (...args) => jidIn(await fleet.salt('--async', ...args));

async function restartMaster(signal, meanwhile = () => undefined) {
  await fleet.daemon('master').stop(signal);
  await meanwhile();
  await fleet.startMaster();
}

const everyoneIsBack = () => Promise.all(['web1', 'db1'].map((id) => fleet.waitForMinion(id)));

describe("the runners answer in Salt's shapes", () => {
  test('for a job that has ended', async () => {
    const args = ['--show-jid', '-L', 'web1,db1', 'test.echo', 'text=hi'];
    const jid = jidIn(await fleet.start('salt', 'master', args, { env: { SUDO_USER: 'ops' } }).finished);
    const job = {
      Function: 'test.echo',
      Arguments: [{ __kwarg__: true, text: 'hi' }],
      Target: ['web1', 'db1'],
      'Target-type': 'list',
      User: 'sudo_ops',
      StartTime: expect.stringMatching(/^\d{4}, [A-Z][a-z]{2} \d\d \d\d:\d\d:\d\d\.\d{6}$/),
    };
    const result = { return: 'hi', retcode: 0, success: true };
    expect(await runner('jobs.list_jobs', 'search_function=*.echo')).toEqual({ [jid]: job });
    expect(await runner('jobs.lookup_jid', jid)).toEqual({ web1: 'hi', db1: 'hi' });
    expect(await runner('jobs.list_job', jid)).toEqual({
      jid,
      ...job,
      Minions: ['db1', 'web1'],
      Outcomes: { db1: 'returned', web1: 'returned' },
      Result: { db1: result, web1: result },
    });
  });

  test('for a page of jobs, or a span of time', async () => {
    const jids = [];
    for (const word of ['a', 'b', 'c']) jids.push(jidIn(await fleet.salt('--show-jid', 'web1', 'test.echo', word)));
    const page = async (...args) => (await runner('jobs.list_jobs_filter', ...args)).map(({ JID }) => JID);
    expect([await page('2'), await page('1', `before='${jids[1]}'`)]).toEqual([jids.slice(1), [jids[0]]]);
    const { StartTime } = await runner('jobs.list_job', jids[1]);
    const within = async (...bounds) => Object.keys(await runner('jobs.list_jobs', ...bounds));
    expect(await within(`start_time=${StartTime}`)).toEqual(jids.slice(1));
    expect(await within(`start_time=${StartTime}`, `end_time=${StartTime}`)).toEqual([jids[1]]);
    expect(await within('end_time=2020-01-01')).toEqual([]);
    expectRefusal(await fleet.run('salt-run', 'jobs.list_jobs', 'start_time=yesterday'), 1, 'must be a time such as');
  });

  test('for a job that is unknown', async () => {
    const jid = '20200101000000000000';
    expect(await runner('jobs.lookup_jid', jid)).toEqual({});
    expect(await runner('jobs.list_job', jid)).toEqual({ jid, Error: expect.any(String), Result: {} });
  });

  test('for a job that is running', async () => {
    const hold = new Hold(fleet, 'active');
    const args = ['--async', 'web1', 'cmd.run', hold.command];
    const jid = jidIn(await fleet.start('salt', 'master', args, { env: { SUDO_USER: '' } }).finished);
    await hold.reached();
    const Running = [{ web1: fleet.daemon('web1').pid }];
    const job = expect.objectContaining({ Function: 'cmd.run', User: os.userInfo().username, Running, Returned: [] });
    expect(await runner('jobs.active')).toEqual({ [jid]: job });
    hold.release();
    await jobOnce(fleet, jid, 'web1', 'returned');
    expect(await runner('jobs.active')).toEqual({});
  });
});

test('a minion that does not take a job within -t is not connected, and does not run it when it wakes', async () => {
  const db1 = fleet.daemon('db1');
  db1.signal('SIGSTOP');
  const touch = ['db1', 'cmd.run', `touch ${fleet.path('late')}`];
  const asked = [fleet.salt('--show-jid', '-t', '1', ...touch), runner('-t', '1', 'manage.down')];
  const [silent, down] = await Promise.all(asked).finally(() => db1.signal('SIGCONT'));
  expectRefusal(silent, 1, '[Not connected] It did not answer the job in time, so it will not run.');
  expect(down).toContain('db1');
  await fleet.waitForLog('db1', `the job ${jidIn(silent)} came too late`);
  expect(fleet.read('late')).toBeUndefined();
});

test('a job whose link is lost before the minion has taken it does not run after all', async () => {
  // Freshly started, the minion looks at its grains file only when the job arrives, and then waits for its pillar.
  await fleet.daemon('db1').stop();
  await fleet.startMinions({ db1: QUICK });
  const hold = new Hold(fleet, 'refreshing');
  const pillar = `${fleet.read('pillar/db.sls')}{% do salt['cmd.shell']('${hold.command}') %}`;
  fleet.write({ 'db1/grains': 'rack: 7', 'pillar/db.sls': pillar });
  const jid = await publish('-t', '50', 'db1', 'test.ping');
  await hold.reached();
  await restartMaster('SIGKILL', () => hold.release());
  await jobOnce(fleet, jid, 'db1', 'not connected');
  await everyoneIsBack();
  expect(fleet.daemon('db1').stderr).not.toContain(`running the job ${jid}`);
});

test('jobs and what is known of a minion outlive the master, and no job runs late on a minion that was away', async () => {
  const done = jidIn(await fleet.salt('--show-jid', 'web1', 'test.echo', 'kept'));
  await fleet.daemon('db1').stop();
  await restartMaster('SIGKILL');
  await fleet.waitForMinion('web1');
  expect(await runner('jobs.lookup_jid', done)).toEqual({ web1: 'kept' });
  expect(await runner('manage.status')).toEqual({ up: ['web1'], down: ['db1'] });
  expect([await runner('manage.up'), await runner('manage.down')]).toEqual([['web1'], ['db1']]);
  const stored = ['', '-wal'].map((end) => fleet.read(`master/var/cache/salt/master/brine/store.sqlite${end}`)).join();
  expect([stored.includes('kept'), stored.includes('sealed-at-rest')]).toEqual([true, false]);

  const missed = await publish('-I', 'tier:sealed-at-rest', 'cmd.run', `touch ${fleet.path('missed')}`);
  fleet.launch('db1');
  await fleet.waitForMinion('db1');
  expect((await runner('jobs.list_job', missed)).Outcomes).toEqual({ db1: 'not connected' });
  expect(fleet.read('missed')).toBeUndefined();
});

test('a return waits on disk while the master is away, even if its minion dies too', async () => {
  const hold = new Hold(fleet, 'orphaned');
  const salt = fleet.start('salt', 'master', ['--show-jid', 'web1', 'cmd.run', `${hold.command} again`]);
  await hold.reached();
  await restartMaster('SIGKILL', async () => {
    hold.release();
    await waitFor('the journal', () =>
      fleet.read('web1/var/cache/salt/minion/brine/journal').includes('released again'),
    );
    await fleet.daemon('web1').stop('SIGKILL');
    fleet.launch('web1');
  });
  const jid = jidIn(await salt.finished);
  expectRefusal(await salt.finished, 1, `its returns are kept: salt-run jobs.lookup_jid ${jid}`);
  expect((await jobOnce(fleet, jid, 'web1', 'returned')).Result.web1.return).toBe('released again');
  expect(hold.runs).toBe(1);
  await everyoneIsBack();
});

test('a job runs on through a restart of the master', async () => {
  const hold = new Hold(fleet, 'enduring');
  const jid = await publish('web1', 'cmd.run', hold.command);
  await hold.reached();
  await restartMaster('SIGTERM');
  await everyoneIsBack();
  expect(await runner('jobs.active')).toHaveProperty(jid);
  hold.release();
  await jobOnce(fleet, jid, 'web1', 'returned');
  expect(hold.runs).toBe(1);
});

test('a job whose minion is killed is lost and then interrupted, shows its finished states, and never reruns', async () => {
  const hold = new Hold(fleet, 'doomed');
  fleet.write({ 'salt/doomed.sls': `first: test.nop\n'${hold.command}': cmd.run`, 'salt/next.sls': 'next: test.nop' });
  const salt = fleet.salt('--show-jid', '-t', '1', 'db1', 'state.apply', 'doomed');
  await hold.reached();
  await fleet.daemon('db1').stop('SIGKILL');
  expectRefusal(await salt, 1, 'Minion did not return. [Lost]');

  fleet.launch('db1');
  const { Result } = await jobOnce(fleet, jidIn(await salt), 'db1', 'interrupted');
  expect(Result.db1).toMatchObject({ success: false, reason: 'the minion died in mid-job' });
  expect(Object.values(Result.db1.return).map(({ name }) => name)).toEqual(['first']);
  expect((await fleet.salt('db1', 'state.apply', 'next')).code).toBe(0);
  expect(hold.runs).toBe(1);
});
