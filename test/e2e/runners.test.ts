import { BRINE_VERSION } from '@brine/core';
import { hearEvents } from '../support/event-log';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';

const files = {
  'pillar/top.sls': "base: {'*': [app], broken: [absent], acting: [acting], peer: [peer]}",
  'pillar/app.sls': 'db: {user: {{ grains.get("role", "none") }}, password: horse-of-{{ grains.id }}}',
  'pillar/acting.sls': "sent: {{ salt['saltutil.runner']('event.send', tag='a') }}",
  'pillar/peer.sls':
    "{% set all = salt['saltutil.runner']('cache.pillar', tgt='*1') %}\nborrowed: {{ all.web1.db.password }}",
  'salt/b/init.sls': '',
  'salt/a.sls': 'a: test.fail_without_changes',
};

let fleet;
const run = async (...args) => {
  const { code, stdout, stderr } = await fleet.run('salt-run', '--out=json', ...args);
  return [stdout === '' ? stderr : JSON.parse(stdout), code];
};
const db = (user) => ({ db: { user, password: '<redacted>' } });

beforeAll(async () => {
  fleet = await Fleet.create({ files, master: { secret_pillar: ['db:password'] } });
  await fleet.startMaster();
  expect(await run('jobs.last_run')).toEqual([false, 1]);
  await fleet.startMinions({
    web1: { grains: { role: 'web' } },
    old: { grains: { brineversion: '0.0.0-a' } },
    db1: {},
  });
  await fleet.daemon('db1').stop();
});
afterAll(() => fleet.remove());

test('the cache runners show what the master holds, without secrets, and fail on a target that matches none', async () => {
  expect(await run('cache.grains', 'G@role:web')).toEqual([{ web1: expect.objectContaining({ role: 'web' }) }, 0]);
  expect(await run('cache.pillar', 'web1,db1', 'tgt_type=list')).toEqual([{ db1: db('none'), web1: db('web') }, 0]);
  expect(await run('cache.grains', 'nobody')).toEqual([{}, 1]);
});

test('pillar.show_pillar compiles for any id and grains, and fails with the pillar', async () => {
  expect(await run('pillar.show_pillar', 'web1')).toEqual([db('web'), 0]);
  expect(await run('pillar.show_pillar', 'unborn', 'role=mail')).toEqual([db('mail'), 0]);
  expect(await run('pillar.show_pillar', 'broken')).toEqual([{ ...db('none'), _errors: [expect.any(String)] }, 1]);
});

test("a pillar gets a runner's real values, which stay secret, and cannot call one that acts", async () => {
  fleet.configureMinion('peer');
  const borrowed = async (fun) =>
    JSON.parse((await fleet.saltCall('peer', '--out=json', fun, 'borrowed')).stdout).local;
  expect([await borrowed('pillar.get'), await borrowed('pillar.item')]).toEqual([
    'horse-of-web1',
    { borrowed: '<redacted>' },
  ]);
  expect((await run('pillar.show_pillar', 'acting'))[1]).toBe(1);
  await fleet.waitForLog('master', "the runner 'event.send' acts");
});

test('manage.versions groups the minions', async () => {
  const [versions] = await run('manage.versions');
  expect(versions).toEqual({
    Master: BRINE_VERSION,
    'Up to date': { web1: BRINE_VERSION },
    'Minion requires update': { old: '0.0.0-a' },
    'Minion offline': { db1: false, peer: false },
  });
});

test('the fileserver runners list the roots, and name an environment that is not there', async () => {
  expect(await run('fileserver.envs')).toEqual([['base'], 0]);
  expect(await run('fileserver.file_list')).toEqual([['a.sls', 'b/init.sls'], 0]);
  expect(await run('fileserver.file_list', 'saltenv=bsae')).toEqual([
    expect.stringContaining("did you mean 'base'"),
    1,
  ]);
});

test('jobs.last_run finds a job, and jobs.exit_success tells the truth about it', async () => {
  await fleet.salt('web1', 'state.apply', 'a');
  await fleet.salt('*1', 'test.echo', 'hello');
  await fleet.salt('web1', 'cmd.run', 'exit 0');
  const verdictOnLast = async (...filter) => {
    const [[jid, job]] = Object.entries((await run('jobs.last_run', ...filter))[0]);
    return [job.Function, Object.keys(job.Result), ...(await run('jobs.exit_success', jid))];
  };
  expect(await verdictOnLast()).toEqual(['cmd.run', ['web1'], { web1: true }, 0]);
  expect(await verdictOnLast('function=state.*')).toEqual(['state.apply', ['web1'], { web1: false }, 1]);
  expect(await verdictOnLast('target=[*]1')).toEqual(['test.echo', ['web1'], { db1: false, web1: true }, 1]);
  expect(await run('jobs.exit_success', '20200101000000000000')).toEqual([expect.stringContaining('no job'), 1]);
});

describe('events', () => {
  let listener;
  const events = [];
  beforeAll(
    async () => (listener = await hearEvents(fleet, '*', (tag, data) => events.push({ ...data, heardAs: tag }))),
  );
  afterAll(() => listener.lose('the test has ended'));
  const returnOf = (fun) => waitFor(fun, () => events.find((event) => event.fun === fun && 'return' in event));

  test('a query fires those of a runner with its whole answer, and leaves no job', async () => {
    const [answer] = await run('cache.pillar', '*1');
    const ended = await returnOf('runner.cache.pillar');
    expect(ended).toMatchObject({ heardAs: `salt/run/${ended.jid}/ret`, fun_args: ['*1'], success: true });
    expect([ended.return, events[0].heardAs]).toEqual([answer, `salt/run/${ended.jid}/new`]);
    expect(await run('jobs.last_run', 'function=runner.*')).toEqual([false, 1]);
  });

  test('an answer of over 1 MB is left out of its event', async () => {
    await fleet.salt('web1', 'cmd.run', 'seq 200000');
    const [jobs] = await run('jobs.last_run', 'function=cmd.run');
    await run('jobs.lookup_jid', Object.keys(jobs)[0]);
    expect((await returnOf('runner.jobs.lookup_jid')).return).toEqual({ _trimmed: 'it is over 1 MB' });
  });

  test("no minion's secret is in a runner's arguments, return or events, also after a restart", async () => {
    fleet.write({ 'salt/leak.sls': 'leak: {cmd.run: [name: printf %s horse-of- db1, fire_event: True]}' });
    const printed = await run('state.orch', 'leak');
    await run('event.send', 'told/horse-of-web1', '{word: a horse-of-web1}');
    expect(await returnOf('runner.event.send')).toMatchObject({
      fun_args: ['told/<redacted>', { word: 'a <redacted>' }],
    });
    expect(events.filter(({ heardAs }) => /^told|state_result/.test(heardAs))).toHaveLength(2);

    await fleet.daemon('master').stop();
    await fleet.startMaster();
    await run('event.send', 'again', '{word: horse-of-db1}');
    const [stored] = await run('jobs.last_run', 'function=runner.state.orch');
    expect(JSON.stringify(stored)).toContain('"stdout":"<redacted>"');
    expect(JSON.stringify([printed, events, stored, await run('jobs.list_jobs')])).not.toMatch(/horse-of-(web|db)1/);
  });
});
