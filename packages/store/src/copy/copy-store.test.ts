import fs from 'node:fs';
import { silentLogger } from '@brine/core';
import { DatabaseSync } from '@photostructure/sqlite';
import { Client } from 'pg';
import { describeNeeding } from '../../../../test/support/needs';
import { Postgres, POSTGRES_PROGRAMS, query } from '../../../../test/support/postgres';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { AWAY, data, jid, job, key, LOST, returned, web } from '../../../../test/support/store-samples';
import { waitFor } from '../../../../test/support/wait';
import { openSharedStore } from '../on-demand';
import { SqliteStore } from '../sqlite/sqlite-store';
import { COPIED_TABLES } from './copied-tables';
import { copyStore } from './copy-store';

const IDS = ['web', 'B', 'a\0b', 'é'];
const ownJob = (serial) => [
  { ...job(serial), ownJid: jid(9) },
  { minion: 'web', ending: returned(Buffer.of(0xff, 0)) },
];

let cacheDir, original;
beforeEach(async () => {
  cacheDir = scratchFolder();
  original = new SqliteStore(cacheDir);
  const put = new Map(IDS.map((name) => [name, new Uint8Array()]));
  await Promise.all([
    original.editKeys({ put: [...IDS.map((id) => key(id, 'accepted')), key('web', 'denied', 'second')] }),
    ...IDS.flatMap((id) => [original.saveMinionData(data(id)), original.editMine(id, { put, remove: [] })]),
    original.addJob(job(1), [{ minion: 'web' }]),
    original.addRender(web(1), { name: 'record', sealed: Uint8Array.of(1) }),
    original.addJob(job(2), [{ minion: 'web', ending: AWAY }], { until: 2 ** 50, sealed: Uint8Array.of(2) }),
    original.addEndedJob(...ownJob(3)),
    original.addJob(
      job(4),
      Array.from({ length: 5500 }, (_, at) => ({ minion: `m${at}`, ending: returned(at) })),
    ),
  ]);
});
afterEach(async () => {
  await original.close();
  removeFolder(cacheDir);
});

test('the copy takes every column of every table', () => {
  const database = new DatabaseSync(SqliteStore.fileIn(cacheDir));
  const columns = database
    .prepare(
      "SELECT t.name || '.' || c.name AS name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'",
    )
    .all();
  database.close();
  const copied = COPIED_TABLES.flatMap(({ name, columns, derived }) =>
    Object.keys(columns).flatMap((column) => (derived?.[column] ? [] : `${name}.${column}`)),
  );
  expect(copied.sort()).toEqual(columns.map(({ name }) => name).sort());
});

describeNeeding(POSTGRES_PROGRAMS, 'a copy into PostgreSQL', () => {
  let postgres, url, shared;
  beforeAll(async () => (postgres = await Postgres.create(['fsync=off'])));
  beforeEach(async () => {
    url = await postgres.freshDatabase();
    shared = await openSharedStore(url, silentLogger);
  });
  afterEach(() => shared.close());
  afterAll(() => postgres.close());

  const copy = () => copyStore({ cacheDir, url, publicKey: 'ours', notes: new Map() });

  test('answers as the original does, and leaves it and its log as they were', async () => {
    const files = () => ['', '-wal'].map((suffix) => fs.readFileSync(SqliteStore.fileIn(cacheDir) + suffix, 'base64'));
    const before = files();
    const { rows } = await copy();
    expect([...rows.values()]).toEqual([5, 4, 16, 4, 5503, 1, 1, 1]);
    expect(files()).toEqual(before);

    const answersOf = async (store) => [
      await store.keys(),
      (await store.minionData()).map(({ id, grains, pillar }) => [id, ...grains, ...pillar].join()).sort(),
      (await store.mine()).map(({ minion, name }) => minion + name).sort(),
      await store.jobs({ limit: 9 }),
      [...(await store.outcomes(jid(4)))],
      [...(await store.part(web(3))).ending.result.value, ...(await store.render(web(1), 'record'))],
      (await store.offersFor('web', 2 ** 50 - 1)).map(({ jid }) => jid),
      await store.addEndedJob(...ownJob(5)),
    ];
    expect(await answersOf(shared)).toEqual(await answersOf(original));
    const { keys, data, mine } = await shared.changesAfter(0);
    expect([keys.size, data.size, mine.size, await shared.agreeOnKey('another')]).toEqual([4, 4, 4, 'ours']);
    const seat = await shared.takeSeat({ name: 'one', version: '1' }, () => undefined);
    expect(await seat.endOrphans({ perhapsBegun: LOST, unsent: LOST }, 0)).toBe(1);
  });

  test.each([
    ['is not empty: it has jobs', () => shared.addJob(job(7), [])],
    ['has a running master', () => shared.takeSeat({ name: 'one', version: '1' }, () => undefined)],
    ['belongs to masters that have another key', () => shared.agreeOnKey('theirs')],
  ])('is refused by a store that %s', async (reason, prepare) => {
    await prepare();
    await expect(copy()).rejects.toThrow(reason);
    expect(await shared.keys()).toEqual([]);
  });

  test('is discarded if one row differs', async () => {
    await query(
      url,
      `CREATE FUNCTION brine.spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.ending := NEW.ending || NEW.minion; RETURN NEW; END';
       CREATE TRIGGER spoil BEFORE INSERT ON brine.parts FOR EACH ROW WHEN (NEW.minion = 'm77') EXECUTE FUNCTION brine.spoil()`,
    );
    await expect(copy()).rejects.toThrow('the copy of the table parts differs from the original');
    expect([await shared.keys(), await shared.agreeOnKey('another')]).toEqual([[], 'another']);
  });

  test('is discarded if the original changes meanwhile', async () => {
    const gate = new Client(url);
    await gate.connect();
    await gate.query('BEGIN; LOCK TABLE brine.changes');
    const refused = expect(copy()).rejects.toThrow('was written to meanwhile');
    await waitFor(
      'the copy to wait',
      async () => (await query(url, 'SELECT FROM pg_locks WHERE NOT granted')).length > 0,
    );
    await original.addJob(job(7), []);
    await Promise.all([gate.end(), refused]);
    expect(await shared.keys()).toEqual([]);
  });
});
