import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { Hold } from './hold';
import { jobOnce } from './job-records';

const QUICK = { recon_default: 100, recon_max: 200 };
const roll = { function: 'state.orchestrate', args: ['roll'], seconds: 1, metadata: { team: 'ops' } };
const daily = { function: 'event.send', args: ['daily'], days: 1 };

let fleet, hold;
beforeAll(async () => {
  fleet = await Fleet.create({ master: { id: 'boss' } });
  await fleet.startMaster();
  await fleet.startMinions({ web1: QUICK, web2: QUICK });
  await fleet.daemon('master').stop();
  hold = new Hold(fleet, 'hold');
  fleet.write({
    'master/master.d/schedule.conf': JSON.stringify({ schedule: { roll, daily } }),
    'salt/roll.sls': `
gate: {salt.function: [name: test.ping, tgt: 'web*', expect_minions: True, failhard: True]}
held: {salt.function: [name: cmd.run, tgt: 'web*', arg: ['${hold.command}'], batch: 1]}`,
  });
  await fleet.startMaster();
});
afterAll(() => fleet.remove());

const jobs = async (...filter) => Object.entries(await fleet.json('salt-run', 'jobs.list_jobs', ...filter));
const dailyRecord = () =>
  JSON.parse(fleet.read('master/var/cache/salt/master/brine/schedule.json')).jobs.find(({ name }) => name === 'daily');

test('a scheduled orchestration does not overlap itself, is ended by a crash, and then runs afresh', async () => {
  await hold.reached();
  const logged = fleet.daemon('master').stderr.length;
  await waitFor('a run to be left out', () => fleet.daemon('master').stderr.includes('reached maxrunning', logged));
  const [[stepJid, step], ...overlapping] = await jobs('search_function=cmd.run');
  const [jid, job] = (await jobs('search_metadata={team: ops}')).at(-1);
  expect([job.StartedBy, step.StartedBy, overlapping]).toEqual(['the schedule roll', `the orchestration ${jid}`, []]);

  const planned = dailyRecord();
  await fleet.daemon('master').stop('SIGKILL');
  hold.release();
  await fleet.startMaster();
  await jobOnce(fleet, jid, 'salt/master', 'interrupted');
  expect(await jobOnce(fleet, stepJid, 'web1', 'returned')).toMatchObject({ Outcomes: { web2: 'not started' } });

  const [laterJid] = await waitFor('a later run', async () => (await jobs('search_function=cmd.run'))[1]);
  await jobOnce(fleet, laterJid, 'web2', 'returned');
  expect([dailyRecord(), await jobs('search_function=runner.event.send')]).toEqual([planned, []]);
  expect(await jobs('search_metadata={team: dev}')).toEqual([]);
});
