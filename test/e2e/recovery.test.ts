import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { LinkProxy } from '../support/link-proxy';
import { expectRefusal } from './expectations';
import { Hold } from './hold';
import { jidIn, jobOnce } from './job-records';

let fleet, link;
beforeAll(async () => {
  fleet = await Fleet.create();
  link = await LinkProxy.open(() => fleet.returnPort);
  await fleet.startMaster();
  await fleet.startMinions({ web1: { master_port: link.port }, db1: {} });
});
afterAll(async () => {
  link.close();
  await fleet.remove();
});

test('Ctrl-C leaves the job running, and says how to look it up', async () => {
  const hold = new Hold(fleet, 'left');
  const salt = fleet.start('salt', 'master', ['web1', 'cmd.run', hold.command]);
  await hold.reached();
  const jid = jidIn(await salt.stop('SIGINT'));
  expectRefusal(await salt.finished, 130, `The job goes on, and its returns are kept: salt-run jobs.lookup_jid ${jid}`);
  hold.release();
  await jobOnce(fleet, jid, 'web1', 'returned');
  expect(await fleet.json('salt-run', 'jobs.lookup_jid', jid)).toEqual({ web1: 'released' });
});

test('with default settings the whole fleet answers again after its master is killed', async () => {
  await fleet.daemon('master').stop('SIGKILL');
  await fleet.waitForLog('db1', 'cannot reach the master');
  await fleet.startMaster();
  for (const id of ['web1', 'db1']) await fleet.waitForMinion(id);
  expect(await fleet.json('salt', '*', 'test.ping')).toEqual({ web1: true, db1: true });
});

test('a torn last record in the journal costs only that record', async () => {
  const jobs = [];
  for (const hold of [new Hold(fleet, 'whole'), new Hold(fleet, 'torn')]) {
    jobs.push({ hold, jid: jidIn(await fleet.salt('--async', 'db1', 'cmd.run', hold.command)) });
    await hold.reached();
  }
  await fleet.daemon('master').stop('SIGKILL');
  for (const { hold, jid } of jobs) {
    hold.release();
    await fleet.waitForLog('db1', `the job ${jid} has ended`);
  }
  await fleet.daemon('db1').stop('SIGKILL');
  const journal = fleet.path('db1/var/cache/salt/minion/brine/journal');
  fs.truncateSync(journal, fs.statSync(journal).size - 5);

  await fleet.startMaster();
  fleet.launch('db1');
  await jobOnce(fleet, jobs[0].jid, 'db1', 'returned');
  await jobOnce(fleet, jobs[1].jid, 'db1', 'interrupted');
  expect(jobs.map(({ hold }) => hold.runs)).toEqual([1, 1]);
});

test('a link that goes silent is noticed on both sides, and the job that was lost on it returns late', async () => {
  await fleet.daemon('master').stop();
  fleet.write({ 'master/master.d/pulse.conf': 'heartbeat_interval: 0.5' });
  await fleet.startMaster();
  await fleet.waitForMinion('web1');
  const hold = new Hold(fleet, 'silenced');
  const salt = fleet.salt('-t', '1', 'web1', 'cmd.run', hold.command);
  await hold.reached();

  link.stall();
  await fleet.waitForLog('master', 'web1 has disconnected: the link went silent');
  await fleet.waitForLog('web1', `${link.port}: the link went silent`);
  expectRefusal(await salt, 1, '[Lost] It went away in mid-job (the link went silent).');
  expectRefusal(await fleet.salt('-t', '600', 'web1', 'test.ping'), 1, '[Not connected] The job was not sent');

  hold.release();
  link.resume();
  expect((await jobOnce(fleet, jidIn(await salt), 'web1', 'returned')).Result.web1.return).toBe('released');
});

test('on SIGHUP a minion goes on taking jobs, and ends once it has none', async () => {
  await fleet.startMinions({ retiring: {} });
  const hold = new Hold(fleet, 'upgrade');
  const salt = fleet.salt('retiring', 'cmd.run', hold.command);
  await hold.reached();
  fleet.daemon('retiring').signal('SIGHUP');
  await fleet.waitForLog('retiring', 'will stop as soon as no job is running');
  expect((await fleet.salt('retiring', 'test.ping')).code).toBe(0);
  hold.release();
  expect(await salt).toMatchObject({ code: 0, stdout: expect.stringContaining('released') });
  expect((await fleet.daemon('retiring').finished).code).toBe(0);
});
