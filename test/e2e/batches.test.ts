import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';
import { jidIn, jobOnce } from './job-records';

const QUICK = { recon_default: 100, recon_max: 200 };
const UP = ['b', 'c', 'd'];

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create();
  await fleet.startMaster();
  await fleet.startMinions({ away: QUICK, b: QUICK, c: QUICK, d: QUICK });
  await fleet.daemon('away').stop();
});
afterAll(() => fleet.remove());

let round = 0;

/** A job that notes where it starts, stays on the minions in `held` until they are released, and fails on `failing`. */
function trial({ held = [], failing = [] } = {}) {
  const folder = `round${++round}`;
  const marks = [...held.map((id) => `${id}.held`), ...failing.map((id) => `${id}.fails`), 'started'];
  fleet.write(Object.fromEntries(marks.map((mark) => [`${folder}/${mark}`, ''])));
  const script =
    'echo {{ grains.id }} >> started; while test -e {{ grains.id }}.held; do sleep 0.05; done; test ! -e {{ grains.id }}.fails';
  const started = () => fleet.read(`${folder}/started`).split('\n').filter(Boolean).sort();
  return {
    call: ['cmd.run', script, 'template=jinja', `cwd=${fleet.path(folder)}`],
    started,
    reached: (...ids) => waitFor(`${ids} to start`, () => ids.every((id) => started().includes(id))),
    release: (id) => fs.rmSync(fleet.path(folder, `${id}.held`)),
  };
}

const salt = (...args) => fleet.start('salt', 'master', ['--show-jid', ...args]);
const stored = (jid) => fleet.json('salt-run', 'jobs.list_job', jid);

test('the window slides past a slow minion and one that is away, and all are in one job', async () => {
  const job = trial({ held: ['b', 'c'] });
  const command = salt('-b', '2', '*', ...job.call);
  await job.reached('b', 'c');
  const jid = await waitFor('the jid', () => /\d{20}/.exec(command.stdout)?.[0]);
  expect((await stored(jid)).Outcomes).toEqual({ away: 'not connected', b: 'running', c: 'running', d: 'not started' });
  job.release('c');
  await jobOnce(fleet, jid, 'd', 'returned');
  job.release('b');
  expectRefusal(await command.finished, 1, 'Not every minion returned: 1 not connected');
});

test('JSON stays JSON, and a batch that goes well exits 0', async () => {
  const { code, stdout } = await fleet.salt(
    '-b',
    '34%',
    '--batch-wait',
    '0.01',
    '--out=json',
    '--out-indent=-1',
    '[bcd]',
    'test.ping',
  );
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([{ b: true }, { c: true }, { d: true }]);
  expect(code).toBe(0);
});

test.each([
  [['--failhard'], ['b'], 'b failed'],
  [['--max-failures', '2'], ['b', 'c'], 'b, c failed'],
])('%j stops after %j, and names the rest', async (flags, ran, reason) => {
  const job = trial({ failing: UP });
  const { code, stdout } = await fleet.salt('-b', '1', ...flags, '--static', '--out=json', '*', ...job.call);
  expect(Object.keys(JSON.parse(stdout))).toEqual(['away', ...UP]);
  expect(JSON.parse(stdout).d).toBe(`Minion did not return. [Not started] The batch stopped because ${reason}.`);
  expect([code, job.started()]).toEqual([1, ran]);
});

test('--subset takes connected minions first', async () => {
  const two = await fleet.json('salt', '--subset', '2', '*', 'test.ping');
  expect(Object.values(two)).toEqual([true, true]);
  expectRefusal(await fleet.salt('--subset', '4', '*', 'test.ping'), 1, '1 not connected');
});

test('a target at the safe limit runs as a batch', async () => {
  fleet.write({ 'master/master.d/safe.conf': '{batch_safe_limit: 3, batch_safe_size: 1, failhard: true}' });
  const job = trial({ failing: ['b'] });
  const finished = await fleet.salt('[bcd]', ...job.call);
  fs.rmSync(fleet.path('master/master.d/safe.conf'));
  expectRefusal(finished, 1, 'switching to batch execution');
  expect(job.started()).toEqual(['b']);
});

test.each([
  [['-b', '0'], 64, 'a whole number above 0, or a percentage up to 100%'],
  [['--max-failures', '1'], 1, '--max-failures needs --batch-size'],
  [['-b', '1', '--when-online', '1h'], 1, 'a batch cannot wait for minions that are away'],
])('%j is refused', async (flags, code, message) => {
  expectRefusal(await fleet.salt(...flags, '*', 'test.ping'), code, message);
});

describe('no further minion starts', () => {
  async function underWay(...flags) {
    const job = trial({ held: ['b'] });
    const command = salt('-b', '1', ...flags, '[bcd]', ...job.call);
    await job.reached('b');
    return { job, command, jid: await waitFor('the jid', () => /\d{20}/.exec(command.stdout)?.[0]) };
  }

  async function expectOnlyTheFirst({ job, jid }, reason) {
    job.release('b');
    const { Outcomes, Reasons } = await jobOnce(fleet, jid, 'b', 'returned');
    expect(Outcomes).toEqual({ b: 'returned', c: 'not started', d: 'not started' });
    expect(Reasons.d).toContain(reason);
    // A job that had been sent to them would have come before this one.
    for (const id of ['c', 'd']) await fleet.waitForMinion(id);
    expect(job.started()).toEqual(['b']);
  }

  test('after Ctrl-C, which waits for the one that runs', async () => {
    const run = await underWay();
    run.command.signal('SIGINT');
    await waitFor('the stop', () => run.command.stderr.includes('no further minion will start'));
    await expectOnlyTheFirst(run, 'the operator interrupted it');
    expectRefusal(await run.command.finished, 130, 'Not every minion returned: 2 not started');
  });

  test('after salt is killed', async () => {
    const run = await underWay();
    await run.command.stop('SIGKILL');
    await waitFor('the stop', async () => (await stored(run.jid)).Reasons.d.includes('stopped'));
    await expectOnlyTheFirst(run, 'the command that started it went away');
  });

  test('after jobs.cancel of a batch that runs without its command', async () => {
    const run = await underWay('--async');
    await run.command.finished;
    expect(await fleet.json('salt-run', 'jobs.cancel', run.jid)).toEqual(['c', 'd']);
    await expectOnlyTheFirst(run, 'it was cancelled');
  });

  test('not even one that had been offered the job', async () => {
    const job = trial();
    fleet.daemon('b').signal('SIGSTOP');
    const jid = jidIn(await fleet.salt('--async', '-t', '600', '-b', '1', '[bc]', ...job.call));
    expect(await fleet.json('salt-run', 'jobs.cancel', jid)).toEqual(['b', 'c']);
    fleet.daemon('b').signal('SIGCONT');
    await fleet.waitForMinion('b');
    expect([(await stored(jid)).Outcomes, job.started()]).toEqual([{ b: 'not started', c: 'not started' }, []]);
  });

  test.each([
    ['SIGTERM', 'the master stopped'],
    ['SIGKILL', 'the batch has not reached it'],
  ])('after the master ends by %s and starts again', async (signal, reason) => {
    const run = await underWay('--async');
    await fleet.daemon('master').stop(signal);
    await fleet.startMaster();
    await expectOnlyTheFirst(run, reason);
  });

  test('in the place of a lost minion', async () => {
    const { job, command } = await underWay('-t', '1');
    fleet.daemon('b').signal('SIGKILL');
    expectRefusal(await command.finished, 1, 'Not every minion returned: 2 not started, 1 lost');
    job.release('b');
    expect(job.started()).toEqual(['b']);
  });
});
