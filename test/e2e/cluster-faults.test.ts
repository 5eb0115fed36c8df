import { silentLogger } from '@brine/core';
import { openSharedStore } from '@brine/store';
import { Cluster, MASTERS } from '../support/cluster';
import { LinkProxy } from '../support/link-proxy';
import { describeNeeding } from '../support/needs';
import { Operator, callOf } from '../support/operator';
import { Postgres, POSTGRES_PROGRAMS, query } from '../support/postgres';
import { Repository } from '../support/repository';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

/** A run that is held in its first state, and then needs its master for a delayed render and for a file. */
const heldRun = (hold, folder) => `
wait:
  cmd.run:
    - name: ${JSON.stringify(hold.command)}
    - delayed_render:
      - block: after
#!delayed_block after
${folder}/rendered:
  file.managed:
    - contents: {{ prev_ret.changes.stdout }}
    - makedirs: true
#!end_delayed_block
${folder}/fetched:
  file.managed:
    - source: salt://motd
`;

const END_SEATS = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database ON database = pg_database.oid
  WHERE locktype = 'advisory' AND datname = current_database()`;

describeNeeding(POSTGRES_PROGRAMS, 'a cluster in trouble', () => {
  let postgres, url, cluster, fleet;
  const salt = (master, ...args) => cluster.json(master, 'salt', ...args);
  const runner = (master, ...args) => cluster.json(master, 'salt-run', ...args);
  const heldBy = (master) =>
    waitFor(`web on ${master}`, async () => (await runner(master, 'manage.masters'))[master].minions.includes('web'));

  /** The minion `web` begins on the second master. */
  async function start(master = {}) {
    url = await postgres.freshDatabase();
    cluster = await Cluster.create(url, { master, files: { 'salt/motd': 'hello\n' } });
    ({ fleet } = cluster);
    await cluster.startMasters();
    await fleet.startMinions({ web: cluster.minionOf('master2', 'master') });
  }

  /** In this test's database only. The original is then `built_in`. */
  const replaceBuiltIn = (signature, type, body) =>
    query(
      url.replace('//brine:', '//postgres:'),
      `ALTER FUNCTION ${signature} RENAME TO built_in;
       CREATE FUNCTION pg_catalog.${signature} RETURNS ${type} LANGUAGE sql AS $$${body}$$`,
    );

  async function beginHeldRun(master, ...flags) {
    const hold = new Hold(fleet, 'run');
    fleet.write({ 'salt/held.sls': heldRun(hold, fleet.path('out')) });
    const running = fleet.start('salt', master, [...flags, 'web', 'state.apply', 'held']);
    await hold.reached();
    return { hold, running };
  }

  beforeAll(async () => {
    postgres = await Postgres.create();
  });
  afterEach(async () => {
    await Promise.all([...MASTERS, 'web'].map((name) => fleet.daemon(name).stop('SIGKILL')));
    await fleet.remove();
  });
  afterAll(() => postgres?.close());

  test('a run goes on under the other master when its own is killed, and its operator gets the return', async () => {
    await start();
    const { hold, running } = await beginHeldRun('master', '-t', '40');
    await fleet.daemon('master2').stop('SIGKILL');
    hold.release();
    expect(await running.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('Succeeded: 3') });
    expect([hold.runs, fleet.read('out/rendered'), fleet.read('out/fetched')]).toEqual([1, 'released\n', 'hello\n']);

    await fleet.startMaster('master2');
    await fleet.daemon('master').stop('SIGKILL');
    await heldBy('master2');
    expect(await salt('master2', 'web', 'test.ping')).toEqual({ web: true });
  });

  test('a run keeps to its git commit on a master that has never had that one, and an update reaches all', async () => {
    cluster = await Cluster.create(await postgres.freshDatabase());
    ({ fleet } = cluster);
    const [site, hold] = [new Repository(fleet.path('site')), new Hold(fleet, 'run')];
    site.commit({ motd: 'first', 'held.sls': heldRun(hold, fleet.path('out')) });
    const git = { fileserver_backend: ['gitfs'], gitfs_remotes: [site.folder], gitfs_update_interval: 3600 };
    for (const name of MASTERS) cluster.configureMaster(name, git);
    await fleet.startMaster();
    await fleet.startMinions({ web: cluster.minionOf('master', 'master2') });
    await fleet.salt('--async', 'web', 'state.apply', 'held');
    await hold.reached();
    site.commit({ motd: 'second' });
    await fleet.startMaster('master2');
    await fleet.daemon('master').stop('SIGKILL');
    hold.release();
    expect(await waitFor('the file', () => fleet.read('out/fetched'))).toBe('first');

    await fleet.startMaster();
    const commit = site.commit({ motd: 'third' });
    expect(await runner('master', 'fileserver.update')).toBe(true);
    expect((await runner('master2', 'fileserver.status'))[site.folder].commits).toEqual({ master: commit });
  });

  test('a job is lost when its master and its minion have both gone, until the minion is back', async () => {
    await start();
    const { hold, running } = await beginHeldRun('master', '-t', '1', '--show-jid');
    fleet.daemon('web').signal('SIGSTOP');
    await fleet.daemon('master2').stop('SIGKILL');
    const { code, stdout, stderr } = await running.finished;
    expect([code, stdout]).toEqual([1, expect.stringContaining('The master that held it went away')]);
    fleet.daemon('web').signal('SIGCONT');
    hold.release();
    const [jid] = /\d{20}/.exec(stdout + stderr);
    await waitFor('the return', async () => (await runner('master', 'jobs.list_job', jid)).Outcomes.web === 'returned');
  });

  test('a master that wakes neither offers a job that was given up, nor ends one that has moved', async () => {
    await start({ heartbeat_interval: 0.5 });
    const { hold, running } = await beginHeldRun('master', '-t', '40');
    fleet.daemon('master2').signal('SIGSTOP');
    const missed = await cluster.run('master', 'salt', '-t', '1', 'web', 'file.touch', fleet.path('late'));
    expect(missed.stdout).toContain('will not run');
    await fleet.waitForLog('master', 'web has connected');
    fleet.daemon('master2').signal('SIGCONT');
    await fleet.waitForLog('master2', 'web has disconnected');
    await fleet.waitForMinion('web');
    hold.release();
    expect(await running.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('Succeeded: 3') });
    expect(await salt('master2', 'web', 'test.ping')).toEqual({ web: true });
    expect([hold.runs, fleet.read('late')]).toEqual([1, undefined]);
  });

  test('without the database, new jobs are refused and a running one finishes, and then all recovers', async () => {
    await start();
    const { hold, running } = await beginHeldRun('master');
    await postgres.stop('immediate');
    try {
      const { code, stderr } = await cluster.run('master2', 'salt', 'web', 'test.ping');
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(/refused, and runs nowhere: .*(PostgreSQL|database|store)/),
      ]);
      expect(stderr).not.toContain(Postgres.PASSWORD);
      hold.release();
      await fleet.waitForLog('web', 'has not stored the return');
      expect([fleet.read('out/rendered'), fleet.read('out/fetched')]).toEqual(['released\n', 'hello\n']);
    } finally {
      await postgres.start();
    }
    expect(await running.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('Succeeded: 3') });
    for (const master of MASTERS) expect(await salt(master, 'web', 'test.ping')).toEqual({ web: true });
  });

  test('a master that alone loses the database sends its minions, and their runs, to the other', async () => {
    const [url, link] = [await postgres.freshDatabase(), await LinkProxy.open(() => postgres.port)];
    cluster = await Cluster.create(url, { files: { 'salt/motd': 'hello\n' } });
    ({ fleet } = cluster);
    cluster.configureMaster('master2', { store: url.replace(`:${postgres.port}/`, `:${link.port}/`) });
    await cluster.startMasters();
    await fleet.startMinions({ web: cluster.minionOf('master2', 'master') });
    const { hold, running } = await beginHeldRun('master', '-t', '40');
    link.close();
    await heldBy('master');
    hold.release();
    expect(await running.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('Succeeded: 3') });
  });

  test('a minion whose key was deleted and accepted again behind its master is reached from the other', async () => {
    await start();
    const [{ public_key }] = await query(url, "SELECT convert_from(public_key, 'UTF8') AS public_key FROM brine.keys");
    const key = { id: 'web', publicKey: public_key, state: 'accepted' };
    const store = await openSharedStore(url, silentLogger);
    fleet.daemon('master2').signal('SIGSTOP');
    await Promise.all([store.editKeys({ remove: [key] }), store.editKeys({ put: [key] })]).finally(() => store.close());
    fleet.daemon('master2').signal('SIGCONT');
    await fleet.waitForLog('web', 'was deleted, and accepted again');
    await fleet.waitForMinion('web');
    expect(await salt('master', '-G', 'id:web', 'test.ping')).toEqual({ web: true });
  });

  test('a master without its seat does not take the minions of the others for gone', async () => {
    await start();
    await fleet.startMinions({ first: cluster.minionOf('master') });
    const hold = new Hold(fleet, 'run');
    const batch = fleet.start('salt', 'master', ['-b', '1', '*', 'cmd.run', hold.command]);
    await hold.reached();
    // Its other connections go on working.
    await query(url, 'ALTER SEQUENCE brine.seats RENAME TO withheld');
    await query(url, END_SEATS);
    await fleet.waitForLog('master', 'cut off from its cluster');
    hold.release();
    expect((await batch.finished).stdout).toContain('The batch stopped because the master is cut off');
    for (const question of ['manage.down', 'manage.masters', 'jobs.active']) {
      const { code, stdout, stderr } = await cluster.run('master', 'salt-run', question);
      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('cut off from its cluster')]);
    }
  });

  test('a master that has been away for days forgets a key whose deletion is no longer news', async () => {
    await start();
    await query(
      url,
      "INSERT INTO brine.keys VALUES ('old', 'key', 'accepted'); INSERT INTO brine.changes VALUES ('keys', 'old')",
    );
    expect(await runner('master2', 'manage.down')).toEqual(['old']);
    fleet.daemon('master2').signal('SIGSTOP');
    await query(url, "DELETE FROM brine.keys WHERE id = 'old'; DELETE FROM brine.changes WHERE minion = 'old'");
    await replaceBuiltIn('now()', 'timestamptz', "SELECT built_in() + interval '3 days'");
    await query(url, END_SEATS);
    fleet.daemon('master2').signal('SIGCONT');
    await fleet.waitForLog('web', 'has long been without its store');
    await fleet.waitForMinion('web');
    expect(await runner('master2', 'manage.status')).toEqual({ up: ['web'], down: [] });
  });

  test('grains that change while the database is down reach every master when it is back', async () => {
    await start();
    const hold = new Hold(fleet, 'run');
    const states = { wait: { 'cmd.run': [{ name: hold.command }] }, role: { 'grains.present': [{ value: 'shop' }] } };
    fleet.write({ 'salt/role.sls': JSON.stringify(states) });
    await fleet.salt('--async', 'web', 'state.apply', 'role');
    await hold.reached();
    await postgres.stop('immediate');
    hold.release();
    await fleet.waitForLog('master2', 'cannot store the grains').finally(() => postgres.start());
    await waitFor('the grain to match', async () => (await fleet.salt('-G', 'role:shop', 'test.ping')).code === 0);
  });

  test('with every notification lost, jobs, returns and keys still reach the other master', async () => {
    await start();
    await replaceBuiltIn('pg_notify(text, text)', 'void', '');
    expect(await salt('master', '-t', '40', 'web', 'test.ping')).toEqual({ web: true });
    await cluster.run('master', 'salt-key', '-y', '-d', 'web');
    await fleet.waitForLog('web', 'the key of web was deleted');
  });

  test("the masters' schedule runs each job once, and goes on when the master that keeps it is killed", async () => {
    const job = (fun, timing) => ({ function: fun, ...timing });
    const schedule = {
      tick: job('manage.up', { cron: '* * * * * *' }),
      boot: job('manage.down', { hours: 9, run_on_start: true }),
    };
    await start({ schedule });
    const runsOf = async (master, fun) =>
      Object.keys(await runner(master, 'jobs.list_jobs', `search_function=runner.${fun}`));
    const slotOf = (jid) => jid.slice(-2);
    await waitFor('some runs', async () => (await runsOf('master', 'manage.up')).length >= 2);
    const before = await runsOf('master', 'manage.up');
    expect(new Set(before.map(slotOf)).size).toBe(1);

    const { stdout, stderr } = await cluster.run('master', 'salt', '--show-jid', 'web', 'test.ping');
    const [keeper, other] =
      slotOf(/\d{20}/.exec(stdout + stderr)[0]) === slotOf(before[0]) ? MASTERS : MASTERS.toReversed();
    await fleet.daemon(keeper).stop('SIGKILL');
    await waitFor(
      'the other to go on',
      async () => slotOf((await runsOf(other, 'manage.up')).at(-1)) !== slotOf(before[0]),
    );
    expect(await runsOf(other, 'manage.down')).toHaveLength(1);
  });

  test('job ids are unique and in order when one clock is a year ahead, and that master prunes nothing', async () => {
    await start();
    fleet.write({ 'ahead.cjs': 'const now = Date.now; Date.now = () => now() + 365 * 86_400_000;' });
    await fleet.daemon('master2').stop();
    await fleet.startMaster('master2', { env: { NODE_OPTIONS: `--require ${fleet.path('ahead.cjs')}` } });
    await fleet.waitForMinion('web');
    const [first] = Object.keys(await runner('master', 'jobs.list_jobs'));
    const publish = async (master) => {
      const operator = await Operator.connect(fleet, master);
      return operator.publish({ target: 'web', call: callOf('test.ping') }).finally(() => operator.close());
    };
    const heard = await Promise.all(Array.from({ length: 100 }, (_, at) => publish(MASTERS[at % 2])));
    expect(heard.filter(({ endings }) => endings[0][1].outcome === 'returned')).toHaveLength(100);
    const { jid: last } = await publish('master');
    expect(new Set(heard.map(({ jid }) => jid)).size).toBe(100);
    expect(heard.filter(({ jid }) => jid <= first || jid.slice(0, 8) > last.slice(0, 8))).toEqual([]);
    expect(Object.keys(await runner('master2', 'jobs.list_jobs')).length).toBeGreaterThan(101);
  });
});
