import fs from 'node:fs';
import { Api, EVERY_RIGHT } from '../support/api';
import { Cluster, MASTERS } from '../support/cluster';
import { hearEvents } from '../support/event-log';
import { describeNeeding } from '../support/needs';
import { Postgres, POSTGRES_PROGRAMS, query } from '../support/postgres';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

const SECRET = 'hunter2-and-then-some';

const FILES = {
  'salt/motd': 'hello\n',
  'pillar/top.sls': "base: {'*': [app]}",
  'pillar/app.sls': `password: ${SECRET}`,
  'salt/note.sls': `note:
  local.cmd.run:
    - tgt: '*'
    - arg: ["echo {{ data.id }} >> {{ data.data.file }}"]`,
  // Each minion's event has the other, on the other master, send the next.
  'salt/volley.sls': `volley:
  local.event.send:
    - tgt: {{ 'far' if data.id == 'near' else 'near' }}
    - arg: [volley]`,
  'salt/both.sls': "ping: {salt.function: [{name: test.ping}, {tgt: '*'}]}",
};

describeNeeding(POSTGRES_PROGRAMS, 'two masters on one PostgreSQL', () => {
  let postgres, cluster, fleet, api;
  const salt = (master, ...args) => cluster.json(master, 'salt', ...args);
  const runner = (master, ...args) => cluster.json(master, 'salt-run', ...args);
  const listen = async (master, glob) => {
    const heard = [];
    const channel = await hearEvents(fleet, glob, (tag, data) => heard.push({ tag, data }), master);
    // This asks the other master, after it has been told that someone listens here.
    await runner(master, 'jobs.active');
    return Object.assign(heard, { close: () => channel.lose('done') });
  };

  beforeAll(async () => {
    [postgres, api] = await Promise.all([Postgres.create(), Api.create()]);
    const reactor = [{ note: ['salt://note.sls'] }, { volley: ['salt://volley.sls'] }];
    const master = { auto_accept: false, secret_pillar: ['password'], reactor, reactor_loop_limit: 3 };
    cluster = await Cluster.create(postgres.url, {
      files: FILES,
      master: { ...master, ...api.settings({ ops: EVERY_RIGHT }) },
    });
    ({ fleet } = cluster);
    await cluster.startMasters();
    const mine_functions = { 'grains.get': ['role'] };
    fleet.configureMinion('near', { ...cluster.minionOf('master'), mine_functions, grains: { role: 'db' } });
    fleet.configureMinion('far', { ...cluster.minionOf('master2'), mine_functions, grains: { role: 'web' } });
    for (const name of ['near', 'far']) fleet.launch(name);
    await waitFor('both keys', async () => (await cluster.json('master', 'salt-key')).minions_pre.length === 2);
  });
  afterAll(async () => {
    await api?.stop();
    await fleet?.remove();
    await postgres?.close();
  });

  test('a key that is accepted on one lets its minion in on the other, before the next command', async () => {
    await Promise.all(['near', 'far'].map((name) => fleet.waitForLog(name, 'not yet accepted')));
    await cluster.run('master', 'salt-key', '-Ay');
    for (const master of MASTERS) expect(await salt(master, '*', 'test.ping')).toEqual({ near: true, far: true });
    expect(await runner('master', 'manage.status')).toEqual({ up: ['far', 'near'], down: [] });
  });

  test('grains and the mine are the same on both as soon as they have changed', async () => {
    await salt('master2', 'far', 'grains.setval', 'rack', 'r7');
    expect(await salt('master', 'G@rack:r7', 'test.ping')).toEqual({ far: true });
    await salt('master2', 'far', 'mine.send', 'rack', 'mine_function=grains.get', 'rack');
    expect(await salt('master', 'near', 'mine.get', '*', 'rack')).toEqual({ near: { far: 'r7' } });
    await salt('master2', 'far', 'mine.delete', 'rack');
    expect(await salt('master', 'near', 'mine.get', '*', 'rack')).toEqual({ near: {} });
    expect(await runner('master2', 'mine.get', '*', 'grains.get')).toEqual({ near: 'db', far: 'web' });
  });

  test('returns come as they end, and a job that runs is active on both', async () => {
    const hold = new Hold(fleet, 'live');
    const command = `test {{ grains.id }} = far || { ${hold.command}; }`;
    const running = fleet.start('salt', 'master', ['*', 'cmd.run', command, 'template=jinja']);
    await Promise.all([hold.reached(), waitFor("far's return", () => running.stdout.includes('far:'))]);
    for (const master of MASTERS) {
      const active = Object.values(await runner(master, 'jobs.active'));
      expect(active).toMatchObject([{ Running: [{ near: fleet.daemon('near').pid }], Returned: ['far'] }]);
    }
    hold.release();
    expect(await running.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('released') });
  });

  test('a listener hears each event of the fleet once', async () => {
    const heard = await listen('master', 'salt/job/*');
    await salt('master2', '*', 'test.echo', 'a\tb');
    await salt('master2', 'far', 'test.echo', 'last');
    await waitFor('the last return', () => heard.some(({ data }) => data.return === 'last'));
    heard.close();
    const ofEcho = heard.filter(({ data }) => data.jid === heard[0].data.jid).map(({ tag }) => tag.slice(30));
    expect(ofEcho.sort()).toEqual(['new', 'publish', 'ret/far', 'ret/near']);
  });

  test('a reaction fires once', async () => {
    const heard = await listen('master', 'salt/job/*/ret/*');
    for (const id of ['near', 'far']) await salt('master', id, 'event.send', 'note', `file=${fleet.path('notes')}`);
    await waitFor('the reactions', () => heard.filter(({ data }) => data.fun === 'cmd.run').length >= 4);
    heard.close();
    expect(fleet.read('notes').split('\n').sort()).toEqual(['', 'far', 'far', 'near', 'near']);
    const jobs = Object.values(await runner('master2', 'jobs.list_jobs'));
    expect(jobs.filter(({ User }) => User === 'Reactor')).toHaveLength(2);
  });

  test('a loop of reactions that goes from one master to the other is stopped', async () => {
    const heard = await listen('master', 'salt/reactor/loop');
    await salt('master', 'near', 'event.send', 'volley');
    await waitFor('the loop to be named', () => heard.length > 0);
    heard.close();
    expect(heard[0].data.loop).toHaveLength(2);
  });

  test('a secret is revealed only to the operator who asks, and is not readable in the database', async () => {
    expect(await salt('master', 'far', 'pillar.get', 'password', 'reveal=True')).toEqual({ far: SECRET });
    expect(JSON.stringify(await salt('master', 'far', 'test.echo', SECRET))).not.toContain(SECRET);
    const tables = await query(postgres.url, "SELECT tablename FROM pg_tables WHERE schemaname = 'brine'");
    const rows = await Promise.all(
      tables.map(({ tablename }) => query(postgres.url, `SELECT t::text FROM brine.${tablename} t`)),
    );
    const hex = (text) => Buffer.from(text).toString('hex');
    expect([JSON.stringify(rows).includes(hex('pillar.get')), JSON.stringify(rows).includes(hex(SECRET))]).toEqual([
      true,
      false,
    ]);
  });

  test('salt-cp, a batch and an orchestration reach the minions of the other master', async () => {
    await cluster.run('master', 'salt-cp', 'far', fleet.path('salt/motd'), fleet.path('copied'));
    expect(fleet.read('copied')).toBe('hello\n');
    expect(await salt('master', '-b', '1', '*', 'test.ping')).toEqual({ near: true, far: true });
    const { code, stdout } = await cluster.run('master2', 'salt-run', 'state.orchestrate', 'both');
    expect([code, stdout]).toEqual([0, expect.stringMatching(/far[^]*near/)]);
  });

  test('a batch is cancelled from the other master', async () => {
    const hold = new Hold(fleet, 'batch');
    const running = fleet.start('salt', 'master', ['-b', '1', '*', 'cmd.run', hold.command]);
    await hold.reached();
    const [jid] = Object.keys(await runner('master2', 'jobs.active'));
    expect(await runner('master2', 'jobs.cancel', jid)).toEqual(['near']);
    hold.release();
    expect([(await running.finished).code, hold.runs]).toEqual([1, 1]);
  });

  test('a job that waits runs on a minion of the other master, whether it is there or comes later', async () => {
    expect(await salt('master', '--when-online', '1h', 'far', 'test.ping')).toEqual({ far: true });
    await fleet.daemon('far').stop();
    const { stdout } = await cluster.run(
      'master',
      'salt',
      '--when-online',
      '1h',
      'far',
      'file.touch',
      fleet.path('late'),
    );
    expect(stdout).toContain('The job waits for it');
    expect(await runner('master', 'manage.down')).toEqual(['far']);
    fleet.launch('far');
    await waitFor('the job to run', () => fs.existsSync(fleet.path('late')));
  });

  test('the API of one shows and reaches the whole fleet', async () => {
    await api.start(fleet);
    const token = await api.logIn('ops');
    expect((await api.send(token, '/', { client: 'local', tgt: '*', fun: 'test.ping' })).body).toEqual({
      return: [{ near: true, far: true }],
    });
    const { body } = await api.request('/metrics', { headers: { 'X-Auth-Token': token } });
    expect(body).toMatch(/minions_connected 2\n[^]*minions_held 1\n/);
  });

  test('manage.masters lists each with its minions, and says where their roots differ', async () => {
    const version = expect.stringMatching(/^\d+\.\d+/);
    expect(await runner('master', 'manage.masters')).toEqual({
      master: { status: 'this master', version, minions: ['near'] },
      master2: { status: 'up', version, minions: ['far'] },
    });
    await fleet.daemon('master2').stop();
    expect((await runner('master', 'manage.masters')).master2).toMatchObject({ status: 'gone' });

    fs.cpSync(fleet.path('salt'), fleet.path('copy'), { recursive: true });
    fleet.write({ 'copy/motd': 'edited' });
    cluster.configureMaster('master2', { file_roots: { base: [fleet.path('copy')] }, reactor: [] });
    await fleet.startMaster('master2');
    const { code, stdout } = await cluster.run('master', 'salt-run', '--out=json', 'manage.masters');
    const differences = ['the file roots of base differ in motd', 'the settings differ in reactor'];
    expect([code, JSON.parse(stdout).master2.differences]).toEqual([1, differences]);
  });

  test('a key that is deleted on one shuts its minion out of the other, and takes its mine along', async () => {
    await fleet.waitForMinion('far');
    await cluster.run('master', 'salt-key', '-yd', 'far');
    expect(await salt('master2', '*', 'test.ping')).toEqual({ near: true });
    expect(await runner('master2', 'mine.get', '*', 'grains.get')).toEqual({ near: 'db' });
    await fleet.waitForLog('far', 'the key of far was deleted');
  });

  test('a master with another key, or with a wrong password, does not start and says why', async () => {
    const start = async (store) => {
      fleet.configure('master3', 'master', { interface: '127.0.0.1', store });
      return fleet.launch('master3').finished;
    };
    expect(await start(postgres.url)).toMatchObject({ code: 1, stderr: expect.stringContaining('Copy the pki_dir') });
    const { code, stderr } = await start(postgres.url.replace(Postgres.PASSWORD, 'not-this-one'));
    expect([code, stderr]).toEqual([1, expect.stringContaining('password authentication failed')]);
    expect(stderr).not.toContain('not-this-one');
  });
});
