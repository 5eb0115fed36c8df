import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';
import { builtCommands } from '../support/programs';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';
import { Hold } from './hold';
import { jidIn, jobOnce as partOnce } from './job-records';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create();
  await fleet.startMaster();
  await fleet.startMinions({ web1: { recon_default: 100, recon_max: 200 } });
});
afterAll(() => fleet.remove());

const listJob = (jid) => fleet.json('salt-run', 'jobs.list_job', jid);
const jobOnce = (jid, outcome) => partOnce(fleet, jid, 'web1', outcome);
const pidIn = (file) => waitFor(file, () => Number(fleet.read(file)) || undefined);

function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

test.each([
  ['kill_job', undefined],
  ['term_job', 'tidied\n'],
])('%s reaches the children of a job, also those in a session of their own', async (fun, tidied) => {
  const at = (name) => fleet.path(`${fun}.${name}`);
  const command = `trap 'echo tidied > ${at('trap')}' TERM; setsid sleep 600 & echo $! > ${at('child')}; wait`;
  const salt = fleet.salt('web1', 'cmd.run', command);
  const child = await pidIn(`${fun}.child`);
  const [{ jid }] = (await fleet.json('salt', 'web1', 'saltutil.running')).web1;
  expect((await fleet.json('salt', 'web1', 'saltutil.find_job', jid)).web1).toMatchObject({ jid, fun: 'cmd.run' });
  await fleet.salt('web1', `saltutil.${fun}`, jid);
  expectRefusal(await salt, 1, 'Minion did not return. [Killed]');
  await waitFor('the child to die', () => !isAlive(child));
  expect(fleet.read(`${fun}.trap`)).toBe(tidied);
  expect(await fleet.json('salt', 'web1', 'saltutil.find_job', jid)).toEqual({ web1: {} });
});

describe('a state that restarts its own minion', () => {
  const start = () => `${path.join(builtCommands, 'salt-minion')} -c ${fleet.path('web1')} >/dev/null 2>&1`;
  const successor = () => `{ ${start()} & echo $! > ${fleet.path('successor')}; }`;

  afterEach(async () => {
    const pid = await pidIn('successor');
    await waitFor('the successor', async () => (await fleet.salt('web1', 'test.ping')).code === 0);
    process.kill(pid, 'SIGTERM');
    await waitFor('the successor to stop', () => !isAlive(pid));
    fs.rmSync(fleet.path('successor'));
    fleet.launch('web1');
    await fleet.waitForMinion('web1');
  });

  test('runs to its end and returns, while the new daemon waits its turn', async () => {
    const restart = `kill ${fleet.daemon('web1').pid}; ${successor()}`;
    fleet.write({ 'salt/restart.sls': `restart: {cmd.run: [name: '${restart}']}\nafter: {cmd.run: [name: sleep 1]}` });
    const { web1 } = await fleet.json('salt', 'web1', 'state.apply', 'restart');
    expect(Object.values(web1).map(({ result }) => result)).toEqual([true, true]);
    await fleet.daemon('web1').finished;
  });

  test('with a command that waits for the old daemon, returns what had finished and leaves the command to go on', async () => {
    const { pid } = fleet.daemon('web1');
    const restart = `kill ${pid}; while kill -0 ${pid}; do sleep 0.05; done; echo starting; ${successor()}`;
    fleet.write({ 'salt/restart.sls': `before: test.nop\nrestart: {cmd.run: [name: '${restart}']}` });
    const { Result } = await jobOnce(
      jidIn(await fleet.salt('--async', 'web1', 'state.apply', 'restart')),
      'interrupted',
    );
    expect(Result.web1.reason).toBe('the minion was stopped in mid-job');
    expect(Object.values(Result.web1.return)[0]).toMatchObject({ name: 'before', result: true });
  });
});

test("a salt-call's return that the master missed is delivered by the daemon", async () => {
  const hold = new Hold(fleet, 'calling');
  const caller = fleet.start('salt-call', 'web1', ['cmd.run', hold.command]);
  await hold.reached();
  const [jid] = Object.keys(await fleet.json('salt-run', 'jobs.active'));
  await fleet.daemon('master').stop('SIGKILL');
  hold.release();
  await waitFor('the return on disk', () => fleet.read(`web1/var/cache/salt/minion/brine/returns/${jid}`));
  await caller.stop('SIGKILL');
  await fleet.startMaster();
  expect((await jobOnce(jid, 'returned')).Result.web1.return).toBe('released');
});

test('--when-online runs jobs late, once and in order, through a restart of the master and of its store', async () => {
  await fleet.daemon('web1').stop();
  const append = async (wait, word) => {
    const command = `echo ${word} >> ${fleet.path('late')}`;
    return fleet.salt('--show-jid', '--when-online', wait, 'web1', 'cmd.run', command);
  };
  expectRefusal(await append('soon', 'never'), 64, 'It must be a time of up to a year');
  const [expired, first] = [await append('0.01', 'expired'), await append('1h30m', 'first')];
  const [cancelled, second] = [await append('1d', 'cancelled'), await append('600', 'second')];
  expectRefusal(first, 1, '[Not connected] The job waits for it until');
  expect(await fleet.json('salt-run', 'jobs.cancel', jidIn(cancelled))).toEqual(['web1']);
  expect((await fleet.run('salt-run', 'store.backup', fleet.path('backup'))).code).toBe(0);
  await fleet.daemon('master').stop('SIGKILL');
  await fleet.startMaster();

  fleet.launch('web1');
  await jobOnce(jidIn(second), 'returned');
  expect((await listJob(jidIn(expired))).Outcomes).toEqual({ web1: 'not connected' });

  // The backup still holds the jobs as waiting, so its master offers them again.
  const restore = (file) => fleet.run('salt-run', 'store.restore', fleet.path(file));
  expectRefusal(await restore('backup'), 1, 'stop the master before');
  await fleet.daemon('master').stop('SIGKILL');
  expectRefusal(await restore('late'), 1, 'file is not a database');
  expect((await restore('backup')).code).toBe(0);
  await fleet.startMaster();
  expect((await jobOnce(jidIn(second), 'declined')).Reasons).toEqual({ web1: 'it has already run this job' });
  expect(fleet.read('late')).toBe('first\nsecond\n');
});
