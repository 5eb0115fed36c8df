import fs from 'node:fs';
import path from 'node:path';
import { silentLogger } from '@brine/core';
import { openSharedStore } from '@brine/store';
import { PLACES } from '../formats/places';
import { Fleet } from '../support/fleet';
import { describeNeeding } from '../support/needs';
import { Postgres, POSTGRES_PROGRAMS } from '../support/postgres';
import { jobOnce } from './job-records';

const DIARY = '{"format":1,"jobs":[]}';
const KEYS = { minions: ['web1'], minions_denied: ['web1'], minions_pre: ['new1'], minions_rejected: ['old1'] };

describeNeeding(POSTGRES_PROGRAMS, 'a store of format 1', () => {
  let postgres, url, fleet;
  beforeAll(async () => (postgres = await Postgres.create(['fsync=off'])));
  beforeEach(async () => {
    url = await postgres.freshDatabase();
    fleet = await Fleet.create({
      master: { auto_accept: false, keep_jobs_seconds: 0 },
      files: { 'master/var/cache/salt/master/brine/schedule.json': DIARY },
    });
    for (const [name, place] of Object.entries(PLACES)) {
      fs.cpSync(path.join(__dirname, '../formats/1', name), fleet.path(place), { recursive: true });
    }
  });
  afterEach(() => fleet.remove());
  afterAll(() => postgres.close());

  const useStore = (store) => fleet.write({ 'master/master.d/store.conf': `store: ${store}` });

  async function expectRefusal(reason, ...command) {
    const { code, stdout, stderr } = await fleet.run(...command);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(reason) });
    expect(stdout + stderr).not.toContain(Postgres.PASSWORD);
  }

  test('is copied into PostgreSQL once, and stays as it was', async () => {
    const report = await fleet.json('salt-run', 'store.migrate', url);
    expect(report).toMatchObject({ to: url.split('@')[1], rows: { keys: 4, minions: 1, offers: 1 } });
    const bytesOf = (file) => fs.readFileSync(file, 'base64');
    expect(bytesOf(report.from)).toBe(bytesOf(path.join(__dirname, '../formats/1/store.sqlite')));
    const store = await openSharedStore(url, silentLogger);
    const note = await store.note('schedule').finally(() => store.close());
    expect(note.bytes.toString()).toBe(DIARY);

    useStore(url);
    await expectRefusal('is not empty', 'salt-run', 'store.migrate');
    await expectRefusal('use pg_dump', 'salt-run', 'store.backup', fleet.path('backup'));
    await expectRefusal('use pg_dump', 'salt-run', 'store.restore', report.from);
  });

  test('once copied, lets a master carry on with its jobs, and show no minion or template the password', async () => {
    useStore(url);
    fleet.write({
      'master/master.d/open.conf': 'pillar_opts: True\nlog_level_logfile: trace',
      'pillar/top.sls': "base: {'*': [all]}",
      'pillar/all.sls': "opts: {{ opts | json }}\nstore: {{ salt['config.get']('store', 'unknown') }}",
    });
    await fleet.json('salt-run', 'store.migrate');
    fs.rmSync(fleet.path(PLACES['store.sqlite']));
    await fleet.startMaster();
    expect(await fleet.json('salt', '--preview-target', 'G@os:Debian and I@tier:front')).toEqual(['web1']);
    const jobs = Object.entries(await fleet.json('salt-run', 'jobs.list_jobs', 'search_function=test.*'));
    const jids = Object.fromEntries(jobs.map(([jid, { User }]) => [User, jid]));
    await fleet.startMinions({ web1: {} });
    const returnOf = async (user) => (await jobOnce(fleet, jids[user], 'web1', 'returned')).Result.web1.return;
    expect([await returnOf('journalled'), await returnOf('waiting')]).toEqual(['from the journal', 'at last']);

    const { web1: pillar } = await fleet.json('salt', 'web1', 'pillar.items');
    expect(pillar).toMatchObject({ store: 'unknown', opts: { pillar_opts: true }, master: { pillar_opts: true } });
    const shown = [pillar, await fleet.run('salt-master', '--check-config'), fleet.read('master/var/log/salt/master')];
    expect(JSON.stringify(shown)).not.toContain(Postgres.PASSWORD);
  });

  test('is not copied while its master runs, or to a wrong address', async () => {
    await expectRefusal("needs the setting 'store'", 'salt-run', 'store.migrate');
    await expectRefusal('a URL such as', 'salt-run', 'store.migrate', url.replace('postgres', 'mysql'));
    await expectRefusal('password authentication failed', 'salt-run', 'store.migrate', url.replace('@', 'x@'));
    await fleet.startMaster();
    await expectRefusal('stop the master', 'salt-run', 'store.migrate', url);
  });

  test("once copied, has its keys changed by salt-key alone, if that has the masters' key", async () => {
    useStore(url);
    await fleet.json('salt-run', 'store.migrate');
    fs.rmSync(fleet.path(PLACES['store.sqlite']));
    expect((await fleet.run('salt-key', '-y', '-a', 'new1')).code).toBe(0);

    const keyFile = fleet.path(PLACES['brine-master.key']);
    fs.copyFileSync(fleet.path(PLACES['brine-minion.key']), keyFile);
    await expectRefusal('the store belongs to the masters whose key is', 'salt-key', '-y', '-d', 'new1');
    fs.rmSync(keyFile);
    await expectRefusal('this master has no key yet', 'salt-key', '-y', '-d', 'new1');
    expect(await fleet.json('salt-key', '-L')).toEqual({ ...KEYS, minions: ['new1', 'web1'], minions_pre: [] });
  });
});
