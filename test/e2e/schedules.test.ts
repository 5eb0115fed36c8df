import fs from 'node:fs';
import path from 'node:path';
import { dict, toPlain } from '@brine/core';
import { fromMinion } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { callOf, Operator } from '../support/operator';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';

const page = fs.readFileSync(path.join(__dirname, '../../docs/schedules.md'), 'utf8');
const [pillarExample, stateExample] = [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);

const DELAYED = `first:
  test.succeed_with_changes:
    - delayed_render: [{block: next}]
#!delayed_block next
second: test.nop
#!end_delayed_block
`;

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({
    master: {
      schedule: { census: { function: 'manage.up', run_on_start: true }, typo: { function: 'manage.upp', days: 1 } },
    },
    files: {
      'pillar/top.sls': 'base: {web1: [jobs]}',
      'pillar/jobs.sls': `${pillarExample}  broken: {function: test.ping, cron: '61 * * * *'}\nbeacons: {load: []}`,
      'salt/boot.sls': DELAYED,
      'salt/example.sls': stateExample,
      'web1/minion.d/own.conf': 'schedule:\n  fine: {function: test.ping, days: 1}\n  wrong: {function: test.ping}',
    },
  });
  await fleet.startMaster();
  await fleet.startMinions({ web1: { startup_states: 'sls', sls_list: ['boot'], recon_max: 500 } });
});
afterAll(() => fleet.remove());

async function ask(fun, ...args) {
  const operator = await Operator.connect(fleet);
  return toPlain(await operator.run(fun, ...args).finally(() => operator.close()));
}

async function jobsOf(starter) {
  const listed = Object.entries(await ask('jobs.list_jobs')).filter(([, job]) => job.StartedBy === starter);
  return Promise.all(listed.map(([jid]) => ask('jobs.list_job', jid)));
}

const endedJobOf = (starter) =>
  waitFor(`a job of ${starter}`, async () =>
    (await jobsOf(starter)).find(({ Result }) => Object.keys(Result).length > 0),
  );
const call = async (...args) => (await fleet.json('salt', 'web1', ...args)).web1;
const linesOf = (file) => (fleet.read(file) ?? '').split('\n').length - 1;

test('startup_states is a job like any other, in which delayed rendering works', async () => {
  const { Function: fun, Result } = await endedJobOf('startup_states');
  expect([fun, Result.web1.success, Object.keys(Result.web1.return).length]).toEqual(['state.sls', true, 2]);
});

test('the master runs its own schedule, and names a runner that does not exist', async () => {
  expect(await endedJobOf('the schedule census')).toMatchObject({ Function: 'runner.manage.up' });
  const { stdout } = await fleet.run('salt-master', '--check-config');
  for (const text of [stdout, fleet.daemon('master').stderr])
    expect(text).toMatch(/master:1: the scheduled job 'typo' is not run: .*'manage.up'/);
});

test('each bad entry is named with its place, and the others are in the schedule', async () => {
  await fleet.waitForLog('web1', "pillar schedule:broken: the scheduled job 'broken' is not run: the cron line");
  await fleet.waitForLog('web1', "own.conf:3: the scheduled job 'wrong' is not run");
  await fleet.waitForLog('web1', "pillar 'beacons' is not run");
  expect((await fleet.start('salt-minion', 'web1', ['--check-config']).finished).stdout).toContain('own.conf:3: ');
  expect((await call('schedule.show_next_fire_time', 'report')).next_fire_time).toMatch(/T03:15:00$/);
  expect(await call('schedule.run_job', 'fine')).toBe(true);
});

test('a job from pillar can be turned off and not deleted, and a state outranks it', async () => {
  expect(await call('schedule.delete', 'report')).toMatchObject({ result: false });
  expect(await call('schedule.disable_job', 'report')).toMatchObject({ changes: { report: 'disabled' } });
  expect(fleet.read('web1/minion.d/_schedule.conf')).not.toContain('cmd.run');
  await call('state.apply', 'example');
  expect(await call('schedule.list', 'return_yaml=False')).toMatchObject({
    report: { enabled: false, function: 'cmd.run' },
    converge: { args: ['base'] },
    fine: { days: 1 },
  });
});

test('runs while the master is away outlast kill -9 of the minion, and each is stored once', async () => {
  const command = JSON.stringify([`echo run >> ${fleet.path('ticks')}`]);
  await call('schedule.add', 'tick', 'function=cmd.run', `job_args=${command}`, 'seconds=1', 'metadata={team: ops}');
  expect(await endedJobOf('the schedule tick')).toMatchObject({ Target: 'web1', Metadata: { team: 'ops' } });

  await fleet.daemon('master').stop();
  const before = linesOf('ticks');
  await waitFor('runs without the master', () => linesOf('ticks') >= before + 3);
  await fleet.saltCall('web1', '--local', 'schedule.delete', 'tick');
  const count = (text) => fleet.daemon('web1').stderr.split(text).length - 1;
  await waitFor('the last run to end', () => count('of the schedule tick succeeded') === count(': cmd.run'));
  await fleet.daemon('web1').stop('SIGKILL');
  await fleet.startMaster();
  fleet.launch('web1');
  const returned = async () => (await jobsOf('the schedule tick')).filter(({ Result }) => Result.web1?.success).length;
  await waitFor('every return', async () => (await returned()) >= linesOf('ticks'));
  expect(await returned()).toBe(linesOf('ticks'));
});

test("a minion that names its job after another's changes nothing of that one, and a repeat is stored once", async () => {
  const victim = await endedJobOf('startup_states');
  const played = new PlayedMinions(fleet);
  const channel = await played.join('web2');
  const started = { call: callOf('test.echo'), user: 'root', schedule: 'copy', metadata: dict() };
  const late = { name: victim.jid, started, ending: { outcome: 'returned', result: { value: 'mine', retcode: 0 } } };
  await Promise.all([channel.request(fromMinion.endOwn, late), channel.request(fromMinion.endOwn, late)]);
  played.hangUp();
  expect(await ask('jobs.list_job', victim.jid)).toEqual(victim);
  expect(await jobsOf('the schedule copy')).toMatchObject([{ Minions: ['web2'], StartTime: victim.StartTime }]);
});

test('a daemon with no master runs the schedule of its own pillar', async () => {
  fleet.write({
    'pillar/top.sls': 'base: {alone: [own]}',
    'pillar/own.sls': 'schedule: {apply: {function: state.apply, args: [boot], run_on_start: True, hours: 1}}',
  });
  fleet.configureMinion('alone', { ...fleet.roots, file_client: 'local', master_type: 'disable' });
  fleet.launch('alone');
  await fleet.waitForLog('alone', 'of the schedule apply succeeded');
  expect(fleet.daemon('master').stderr).not.toContain('alone');
});
