import { connectToMaster, fromApi, fromOperator } from '@brine/transport';
import { Api, EVERY_RIGHT, EventStream } from '../support/api';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';

const USERS = {
  admin: EVERY_RIGHT,
  wendy: [
    { 'web*': ['test.(ping|echo|sleep)', 'state.apply', 'state.highstate', 'pillar.get'] },
    '@runner',
    { '@runner': [{ 'state.orch': { kwargs: { mods: 'orch', pillar: null } } }] },
  ],
  auditor: ['pillar.items', 'test.ping'],
  trustee: [{ '*': [{ 'pillar.items': { kwargs: { reveal: true } } }] }, 'test.ping', '@event'],
  dora: [{ 'G@role:db': ['.*'] }, '@jobs'],
  ci: [
    {
      'web*': [
        { 'cmd.run': { args: ['echo \\w+'] } },
        { 'state.apply': [{ args: ['motd'] }, { args: ['motd'], kwargs: { test: true } }] },
      ],
    },
    { db1: ['test.ping'] },
    { web1: ['test.ping'] },
    { '@runner': ['manage.up'] },
    { '@key': [{ finger: { kwargs: { match: 'web.' } } }] },
  ],
  tester: [{ '*': [{ 'state.apply': { args: [null], kwargs: { test: true } } }] }],
  approver: ['@view', { '*': [{ 'state.apply': { kwargs: { plan: null } } }] }],
  keeper: [{ db1: [{ 'pillar.get': { args: ['password'], kwargs: { reveal: true } } }] }, '@wheel', '@metrics'],
  '*': ['test.echo'],
};

let api, fleet;
const tokens = {};

const ask = async (user, order) => api.send((tokens[user] ??= await api.logIn(user)), '/', order);
const local = (tgt, fun, arg, kwarg) => ({ client: 'local', tgt, fun, arg, kwarg });
const runner = (fun, kwarg) => ({ client: 'runner', fun, kwarg });

async function valueOf(user, order) {
  const { status, body } = await ask(user, order);
  if (status !== 200) throw new Error(`${status} ${body.return}`);
  return body.return[0];
}

async function refusalOf(user, order) {
  const { status, body } = await ask(user, order);
  expect(status).toBe(403);
  return body.return;
}

async function jidOf(user, order) {
  return Object.values(await valueOf(user, { ...order, full_return: true }))[0].jid;
}

beforeAll(async () => {
  api = await Api.create();
  fleet = await Fleet.create({
    master: { ...api.settings(USERS), secret_pillar: ['password'], nodegroups: { dbs: 'I@tier:d*' } },
    files: {
      'salt/top.sls': "base: {'*': [motd]}",
      'salt/motd.sls': 'motd: test.succeed_with_changes',
      'salt/other.sls': 'other: test.succeed_with_changes',
      'salt/orch.sls':
        'step:\n  salt.function:\n    - name: test.echo\n    - tgt: {{ pillar.on }}\n    - arg: [orchestrated]\n',
      'pillar/top.sls': 'base: {db1: [db]}',
      'pillar/db.sls': 'password: hunter2hunter2\ntier: data',
    },
  });
  await Promise.all([fleet.startMaster(), api.start(fleet)]);
  const mine_functions = { 'test.ping': [] };
  await fleet.startMinions({
    web1: { mine_functions, grains: { motto: 'x'.repeat(60) } },
    db1: { mine_functions, grains: { role: 'db' } },
  });
});

afterAll(async () => {
  await api.stop();
  await fleet.remove();
});

describe('what a user may call', () => {
  test.each([
    ['wendy', local('web*', 'test.ping')],
    ['wendy', local('not G@role:db', 'test.ping')],
    ['wendy', local('web1', ['test.ping', 'test.echo'], [[], ['x']])],
    ['wendy', local('web1', 'pillar.get', ['x'], { reveal: false })],
    ['dora', local('db1', 'cmd.run', ['true'])],
    ['dora', local('I@tier:data', 'test.ping')],
    ['dora', local('N@dbs', 'test.ping')],
    ['admin', local('I@tier:?ata', 'test.ping')],
    ['trustee', local('I@tier:?ata', 'test.ping')],
    ['trustee', runner('event.send', { tag: 'named' })],
    ['wendy', runner('fileserver.update')],
    ['dora', runner('jobs.active')],
    ['admin', runner('manage.up', { tgt: 'I@tier:?ata' })],
    ['ci', runner('manage.up', { tgt: 'N@dbs' })],
    ['ci', local('*', 'test.ping')],
    ['ci', local('web1', 'cmd.run', ['echo hi'])],
    ['ci', local('web1', 'state.apply', ['motd', 'test=True'])],
    ['ci', runner('manage.up')],
    ['ci', { client: 'wheel', fun: 'key.finger', match: 'web1' }],
    ['stranger', local('*', 'test.echo', ['x'])],
  ])('%s may %j', async (user, order) => {
    expect((await ask(user, order)).status).toBe(200);
  });

  test.each([
    ['wendy', local('*', 'test.ping')],
    ['wendy', local('web1 or G@role:db', 'test.ping')],
    ['wendy', { ...local('*', 'test.ping'), client: 'local_async' }],
    ['wendy', { ...local('*', 'test.ping'), client: 'local_batch', batch: 1 }],
    ['wendy', local('web1', 'cmd.run', ['true'])],
    ['wendy', local('nobody', 'cmd.run', ['true'])],
    ['wendy', local('web1', ['test.ping', 'cmd.run'], [[], ['true']])],
    ['wendy', local('web1', 'test.ping,cmd.run')],
    ['wendy', local('web1', 'test.ping_more')],
    ['wendy', local('web1', 'pillar.get', ['x', 'reveal=True'])],
    ['wendy', local('I@password:z*', 'test.ping')],
    ['wendy', local('web1 and not J@password:^z', 'test.ping')],
    ['auditor', local('I@password:h*', 'test.ping')],
    ['wendy', runner('state.orch', { mods: 'motd' })],
    ['wendy', runner('state.orch_show_sls', { mods: 'motd' })],
    ['wendy', { ...runner('state.sls', { mods: 'motd' }), client: 'runner_async' }],
    ['wendy', runner('event.send', { tag: 'salt/key' })],
    ['wendy', runner('manage.explain', { tgt: 'I@password:h*' })],
    ['wendy', runner('cache.grains', { tgt: 'password:^h', tgt_type: 'pillar_pcre' })],
    ['wendy', runner('mine.get', { tgt: 'I@password:h*', fun: 'test.ping', tgt_type: 'compound' })],
    ['wendy', runner('pillar.show_pillar', { minion: 'db1' })],
    ['ci', runner('manage.up', { tgt: 'I@password:h*' })],
    ['wendy', { client: 'wheel', fun: 'key.list_all' }],
    ['admin', local('db1', 'pillar.get', ['password'], { reveal: 'yes' })],
    ['dora', runner('manage.up')],
    ['dora', { client: 'runner_async', fun: 'manage.up' }],
    ['ci', local('web1', 'cmd.run', ['echo hi; id'])],
    ['ci', local('web1', 'cmd.run', ['echo hi\nid'])],
    ['ci', local('web1', 'cmd.run', ['echo hi', '/tmp'])],
    ['ci', local('web1', 'cmd.run', [], { cmd: 'id' })],
    ['ci', local('web1', 'cmd.run', ['echo hi'], { shell: '/bin/false' })],
    ['ci', local('web1', 'cmd.run', ['echo hi', 'shell=/bin/false'])],
    ['ci', local('web1', 'cmd.run', ['echo hi', { __kwarg__: true, shell: '/bin/false' }])],
    ['ci', local('web1', 'state.apply', ['motd'], { pillar: {} })],
    ['ci', local('web1', 'test.echo', ['x'])],
    ['ci', runner('manage.down')],
    ['ci', { client: 'wheel', fun: 'key.finger', match: 'db1' }],
    ['ci', { client: 'wheel', fun: 'key.delete', match: 'web1' }],
    ['tester', local('web1', 'state.apply', ['motd'])],
    ['tester', local('web1', 'state.apply', ['motd', 'test=True'], { test: false })],
    ['approver', local('web1', 'state.apply')],
    ['stranger', local('*', 'test.ping')],
  ])('%s may not %j', async (user, order) => {
    const newest = () => valueOf('admin', runner('jobs.list_jobs_filter', { count: 1 }));
    const before = await newest();
    const { status, body } = await ask(user, order);
    expect([status, body.return]).toEqual([403, expect.stringContaining(`${user} may not `)]);
    expect(await newest()).toEqual(before);
  });

  test('a refusal names no minion to which the user has no right', async () => {
    expect((await ask('wendy', local('*', 'test.ping'))).body.return).toBe(
      'wendy may not call test.ping on every minion that the target matches',
    );
    expect((await ask('ci', local('*', 'cmd.run', ['echo hi']))).body.return).toBe(
      'ci may not call cmd.run with these arguments on db1',
    );
  });

  test('a target that would hold the master up is given up, also where the answer does not need that term', async () => {
    expect((await ask('stranger', local('nobody and P@motto:(.*)*!', 'test.echo', ['x']))).body).toEqual({
      status: 400,
      return: 'the target takes more than 1 second to match',
    });
  });

  test('a right follows the grains as they are at each call', async () => {
    await valueOf('admin', local('web1', 'grains.setval', ['role', 'db']));
    await waitFor('the right to come', async () => (await ask('dora', local('web1', 'test.ping'))).status === 200);
    await valueOf('admin', local('web1', 'grains.setval', ['role', 'web']));
    await waitFor('the right to go', async () => (await ask('dora', local('web1', 'test.ping'))).status === 403);
  });

  test('a secret is revealed only by a right that names reveal, and is not stored', async () => {
    const { db1 } = await valueOf('keeper', {
      ...local('db1', 'pillar.get', ['password', 'reveal=True']),
      full_return: true,
    });
    expect(db1.ret).toBe('hunter2hunter2');
    expect((await valueOf('admin', runner('jobs.lookup_jid', { jid: db1.jid }))).db1).toContain('is not stored');
  });

  test('a plan needs the right to its real run, or to plan= by name, and sight of its dry run', async () => {
    const statusOf = async (user, plan, tgt = 'web1') =>
      (await ask(user, local(tgt, 'state.apply', [], { plan }))).status;
    const motd = await jidOf('tester', local('*', 'state.apply', ['motd'], { test: true }));
    const other = await jidOf('tester', local('*', 'state.apply', ['other'], { test: true }));
    expect([await statusOf('tester', motd), await statusOf('ci', other), await statusOf('ci', motd, 'db1')]).toEqual([
      403, 403, 403,
    ]);
    expect([await statusOf('ci', motd), await statusOf('wendy', other)]).toEqual([200, 200]);
    const { db1 } = await valueOf('approver', local('db1', 'state.apply', [], { plan: other }));
    expect(Object.values(db1)).toMatchObject([{ __id__: 'other', result: true }]);

    const high = await jidOf(
      'admin',
      local('web1', 'state.high', [{ x: 'test.succeed_with_changes' }], { test: true }),
    );
    expect(await statusOf('wendy', high)).toBe(403);
  });

  test("the jobs that a runner starts are held to its caller's rights", async () => {
    expect(await valueOf('wendy', runner('state.drift', { tgt: 'web1' }))).toMatchObject({ drifted: ['web1'] });
    expect(await refusalOf('wendy', runner('state.drift', { tgt: '*' }))).toContain(
      'wendy may not call state.highstate',
    );
    const orchestrate = async (on) =>
      JSON.stringify(await valueOf('wendy', runner('state.orch', { mods: 'orch', pillar: { on } })));
    expect(await orchestrate('db1')).toContain('wendy may not call test.echo');
    expect(await orchestrate('web1')).toContain('"web1":"orchestrated"');
    expect(await valueOf('wendy', runner('jobs.list_jobs_filter', { count: 1 }))).toMatchObject([
      { Function: 'test.echo', User: 'wendy', Eauth: 'sharedsecret' },
    ]);
  });

  test("only a job's owner cancels it, or someone who may do anything", async () => {
    const batch = { ...local('*', 'test.echo', ['x']), client: 'local_async', batch: 1, batch_wait: 600 };
    const { jid } = await valueOf('stranger', batch);
    expect(await refusalOf('wendy', runner('jobs.cancel', { jid }))).toContain('which someone else started');
    await waitFor(
      'the first return',
      async () => 'db1' in (await valueOf('admin', runner('jobs.lookup_jid', { jid }))),
    );
    expect(await valueOf('admin', runner('jobs.cancel', { jid }))).toEqual(['web1']);
  });

  test('the metrics need a right of their own', async () => {
    const statuses = [];
    for (const user of ['keeper', 'approver', 'wendy'])
      statuses.push((await api.send(await api.logIn(user), '/metrics')).status);
    expect(statuses).toEqual([200, 200, 403]);
  });

  test("a connection that acts for a user loses the operator's messages", async () => {
    const channel = await connectToMaster(fleet.path('master/var/run/salt/master'));
    await channel.request(fromApi.actAs, { eauth: 'sharedsecret', name: 'wendy', groups: [] });
    await expect(channel.request(fromOperator.listKeys, null)).rejects.toThrow(
      'not a message that this connection may send',
    );
  });
});

describe('what a user sees', () => {
  const streams = {};
  let ping, command, ofRunner;

  beforeAll(async () => {
    for (const user of ['wendy', 'dora', 'approver', 'keeper'])
      streams[user] = await EventStream.open(api, await api.logIn(user));
    ping = await jidOf('admin', local('*', 'test.ping'));
    command = await jidOf('admin', local('*', 'cmd.run', ['echo classified']));
    ofRunner = (await valueOf('admin', { ...runner('event.send', { tag: 'from/master' }), full_return: true })).data
      .jid;
    await valueOf('admin', local('*', 'event.send', ['from/minion']));
    await api.send(tokens.admin, '/hook/x', {});
    fleet.configureMinion('newcomer');
    await fleet.saltCall('newcomer', 'test.ping');
    await valueOf('admin', { client: 'wheel', fun: 'key.delete', match: 'newcomer' });
    // Events come in order, so each stream is whole once it has this job of its user's own.
    const last = {
      wendy: runner('jobs.active'),
      dora: runner('jobs.active'),
      approver: runner('jobs.active'),
      keeper: { client: 'wheel', fun: 'key.list_all' },
    };
    for (const [user, order] of Object.entries(last)) {
      const { data } = await valueOf(user === 'approver' ? 'admin' : user, { ...order, full_return: true });
      await waitFor(`the last event of ${user}`, () => streams[user].text.includes(`/${data.jid}/ret`));
      streams[user].close();
    }
  });

  const tagsOf = (user) => streams[user].events.map(({ tag }) => tag);

  test('of a job, the minions where they could have run it, or that they view', async () => {
    const minionsOf = async (user, jid) => (await valueOf(user, runner('jobs.list_job', { jid }))).Minions;
    expect([
      await minionsOf('wendy', ping),
      await minionsOf('dora', command),
      await minionsOf('admin', command),
    ]).toEqual([['web1'], ['db1'], ['db1', 'web1']]);
    expect(await valueOf('wendy', runner('jobs.lookup_jid', { jid: ping, missing: true }))).toEqual({ web1: true });
    expect(await valueOf('wendy', runner('jobs.exit_success', { jid: ping }))).toEqual({ web1: true });
  });

  test('nothing of any other job, by whichever runner', async () => {
    for (const jid of [command, ofRunner]) {
      expect((await api.send(tokens.wendy, `/jobs/${jid}`)).status).toBe(404);
      expect(await valueOf('wendy', runner('jobs.lookup_jid', { jid, missing: true }))).toEqual({});
      expect(await valueOf('wendy', runner('jobs.cancel', { jid }))).toContain('there is no job');
    }
    const listed = Object.keys(await valueOf('wendy', runner('jobs.list_jobs')));
    expect([ping, command, ofRunner].filter((jid) => listed.includes(jid))).toEqual([ping]);
    expect(await valueOf('wendy', runner('jobs.last_run', { function: 'cmd.run' }))).toBe(false);
    expect(Object.keys(await valueOf('dora', runner('jobs.list_jobs')))).not.toContain(ofRunner);
  });

  test('no job of a namesake who came in another way', async () => {
    const stream = await EventStream.open(api, await api.logIn('sudo_x'));
    const { stdout } = await fleet.start('salt', 'master', ['--show-jid', 'db1', 'test.true'], {
      env: { SUDO_USER: 'x' },
    }).finished;
    const own = await jidOf('sudo_x', local('db1', 'test.echo', ['x']));
    await stream.heard(`salt/job/${own}/ret/db1`);
    expect((await api.send(tokens.admin, `/jobs/${/\d{20}/.exec(stdout)}`)).body.info[0].User).toBe('sudo_x');
    expect(stream.text).not.toContain('test.true');
    stream.close();
  });

  test('of the jobs that run, only their own share', async () => {
    const { jid } = await valueOf('admin', { ...local('*', 'test.sleep', [60]), client: 'local_async' });
    const runningFor = async (user) =>
      (await valueOf(user, runner('jobs.active')))[jid]?.Running.flatMap(Object.keys).sort();
    expect([await runningFor('admin'), await runningFor('wendy')]).toEqual([['db1', 'web1'], ['web1']]);
    await waitFor('the job to be killed', async () => {
      await valueOf('admin', local('*', 'saltutil.kill_job', [jid]));
      return !(await runningFor('admin'));
    });
  });

  test.each([
    ['manage.status', {}],
    ['manage.explain', { tgt: '*' }],
    ['cache.grains', { tgt: '*' }],
    ['cache.pillar', { tgt: '*' }],
    ['cache.mine', { tgt: '*' }],
    ['mine.get', { tgt: '*', fun: 'test.ping' }],
    ['mine.get', { tgt: '*', fun: ['test.ping'] }],
  ])('through %s, only their own minions', async (fun, kwarg) => {
    const idsFor = async (user) =>
      [...new Set(JSON.stringify(await valueOf(user, runner(fun, kwarg))).match(/(web|db)1/g))].sort();
    expect([await idsFor('admin'), await idsFor('wendy')]).toEqual([['db1', 'web1'], ['web1']]);
  });

  test("no pillar that is compiled for another's minion", async () => {
    expect(await refusalOf('wendy', runner('pillar.show_pillar', { minion: 'db1' }))).toContain('wendy may not');
    expect(await valueOf('admin', runner('pillar.show_pillar', { minion: 'db1' }))).toMatchObject({ tier: 'data' });
  });

  test('the events of those jobs, with the other minions left out', () => {
    expect(tagsOf('wendy').filter((tag) => !tag.startsWith('salt/run/'))).toEqual([
      ping,
      `salt/job/${ping}/new`,
      `salt/job/${ping}/publish`,
      `salt/job/${ping}/ret/web1`,
    ]);
    expect(streams.wendy.text).not.toMatch(/db1|classified|from\/master/);
  });

  test('what a minion sends, if they view it', () => {
    expect(streams.dora.events.filter(({ tag }) => tag === 'from/minion').map(({ data }) => data.id)).toEqual(['db1']);
    expect(streams.dora.text).not.toMatch(/web1|newcomer|from\/master|netapi/);
  });

  test('the events of keys, if they may list keys', () => {
    expect(new Set(tagsOf('keeper').filter((tag) => !tag.startsWith('salt/wheel/')))).toEqual(
      new Set(['salt/auth', 'salt/key']),
    );
  });

  test('every event, if they view all', () => {
    expect(tagsOf('approver')).toEqual(
      expect.arrayContaining([
        'from/master',
        'from/minion',
        'salt/netapi/hook/x',
        'salt/key',
        `salt/job/${command}/ret/db1`,
      ]),
    );
  });
});
