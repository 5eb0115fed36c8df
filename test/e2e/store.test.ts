import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { callOf, Operator } from '../support/operator';
import { waitFor } from '../support/wait';
import { Hold } from './hold';
import { jidIn, jobOnce } from './job-records';

let fleet;
beforeEach(async () => {
  fleet = await Fleet.create();
  await fleet.startMaster();
  await fleet.startMinions({ web1: { recon_default: 100, recon_max: 200 } });
});
afterEach(() => fleet.remove());

async function operate(act) {
  const operator = await Operator.connect(fleet);
  return act(operator).finally(() => operator.close());
}

const echo = async (text) =>
  (await operate((operator) => operator.publish({ target: 'web1', call: callOf('test.echo', [text]) }))).jid;

async function startHeld(name) {
  const hold = new Hold(fleet, name);
  const jid = jidIn(await fleet.salt('--async', 'web1', 'cmd.run', hold.command));
  await hold.reached();
  return { hold, jid };
}

async function restartWith(setting) {
  await fleet.daemon('master').stop();
  fleet.write({ 'master/master.d/limit.conf': setting });
  await fleet.startMaster();
}

test('pruning takes the oldest jobs until the store is within its size, then those past their age, never one that runs', async () => {
  const { hold, jid: running } = await startHeld('oldest');
  const jids = [];
  // Each takes 4 kB for its argument and as much for its return.
  while (jids.length < 600) jids.push(...(await Promise.all(Array.from({ length: 50 }, () => echo('x'.repeat(4000))))));
  jids.sort();
  const listed = async () => [...(await operate((operator) => operator.run('jobs.list_jobs'))).keys()];

  await restartWith('keep_jobs_megabytes: 4');
  await waitFor('the oldest to go', async () => !(await listed()).includes(jids[0]));
  const [first, ...others] = await listed();
  expect([first, others]).toEqual([running, jids.slice(-others.length)]);
  expect((await fleet.json('salt-run', 'store.backup', fleet.path('backup'))).bytes).toBeLessThan(4e6);

  await restartWith('keep_jobs_seconds: 0.001');
  await waitFor('the rest to go', async () => (await listed()).length <= 1);
  expect(await listed()).toEqual([running]);
  hold.release();
});

test('a backup taken while jobs run holds all that had returned, and does not deny that the others ran', async () => {
  const { hold, jid: running } = await startHeld('spanning');
  const before = await echo('before');
  const backup = fleet.start('salt-run', 'master', ['store.backup', fleet.path('backup')]);
  const during = [];
  while (backup.isRunning) during.push(await echo('during'));
  expect([(await backup.finished).code, fs.statSync(fleet.path('backup')).mode & 0o777]).toEqual([0, 0o600]);
  hold.release();
  await jobOnce(fleet, running, 'web1', 'returned');
  await echo('after');

  await fleet.daemon('master').stop();
  expect((await fleet.run('salt-run', 'store.restore', fleet.path('backup'))).code).toBe(0);
  await fleet.startMaster();
  await jobOnce(fleet, running, 'web1', 'interrupted');
  expect(await fleet.json('salt-run', 'jobs.lookup_jid', before)).toEqual({ web1: 'before' });
  const [, ...kept] = Object.keys(await fleet.json('salt-run', 'jobs.list_jobs', 'search_function=test.echo'));
  expect([kept, kept.length > 0, hold.runs]).toEqual([during.slice(0, kept.length), true, 1]);
});
