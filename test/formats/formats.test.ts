import fs from 'node:fs';
import path from 'node:path';
import { SqliteStore } from '@brine/store';
import { DatabaseSync } from '@photostructure/sqlite';
import { jobOnce } from '../e2e/job-records';
import { Fleet } from '../support/fleet';
import { PLACES } from './places';

let fleet;
beforeEach(async () => (fleet = await Fleet.create({ master: { auto_accept: false, keep_jobs_seconds: 0 } })));
afterEach(() => fleet.remove());

test.each(['1'])('daemons carry on from the keys, store and journal of format %s', async (format) => {
  for (const [name, place] of Object.entries(PLACES)) {
    fs.cpSync(path.join(__dirname, format, name), fleet.path(place), { recursive: true });
  }
  await fleet.startMaster();
  expect(await fleet.json('salt-key', '-L')).toEqual({
    minions: ['web1'],
    minions_denied: ['web1'],
    minions_pre: ['new1'],
    minions_rejected: ['old1'],
  });
  expect(await fleet.json('salt', '--preview-target', 'G@os:Debian and I@tier:front')).toEqual(['web1']);
  const jobs = Object.entries(await fleet.json('salt-run', 'jobs.list_jobs', 'search_function=test.*'));
  const jids = Object.fromEntries(jobs.map(([jid, { User }]) => [User, jid]));
  expect(jobs[0][1]).toMatchObject({ Function: 'test.arg', Arguments: [1, { b: 'é' }], Target: 'web1' });
  const { stdout } = await fleet.run('salt-run', '--out=raw', 'jobs.lookup_jid', jids.stored);
  expect(stdout).toBe("{'web1': [1.0, 1180591620717411303424, None]}\n");

  await fleet.startMinions({ web1: {} });
  const returnOf = async (user, outcome) => (await jobOnce(fleet, jids[user], 'web1', outcome)).Result.web1.return;
  expect(await returnOf('journalled', 'returned')).toBe('from the journal');
  expect(await returnOf('called', 'returned')).toBe('from the outtray');
  expect(await returnOf('cut', 'interrupted')).toEqual({ 'test_|-a_|-a_|-nop': { result: true } });
  expect(await returnOf('waiting', 'returned')).toBe('at last');
});

test.each(['1'])('a store of format %s, once opened, has the tables of a new one', async (format) => {
  fs.cpSync(path.join(__dirname, format, 'store.sqlite'), SqliteStore.fileIn(fleet.path('old')));
  const tablesOf = async (folder) => {
    await new SqliteStore(folder).close();
    const database = new DatabaseSync(SqliteStore.fileIn(folder));
    const rows = database.prepare('SELECT sql FROM sqlite_schema ORDER BY name').all();
    database.close();
    return rows.map(({ sql }) => sql);
  };
  expect(await tablesOf(fleet.path('old'))).toEqual(await tablesOf(fleet.path('new')));
});
