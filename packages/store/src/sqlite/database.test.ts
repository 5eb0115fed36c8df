import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import * as z from 'zod/mini';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { Database } from './database';
import { MIGRATIONS } from './migrations';

let scratch, file;
beforeEach(() => {
  scratch = scratchFolder();
  file = path.join(scratch, 'brine', 'store.sqlite');
});
afterEach(() => removeFolder(scratch));

const addKey = (database, id) => database.write(() => database.run("INSERT INTO keys VALUES (?, '', 'pending')", id));

test('the writes of one turn share one commit, which is on disk before any of them resolves', async () => {
  const [database, reader] = [new Database(file), new Database(file)];
  const run = jest.spyOn(database, 'run');
  const keysSeen = () => reader.rows(z.object({}), 'SELECT id FROM keys').length;
  const seen = await Promise.all(Array.from({ length: 100 }, (_, id) => addKey(database, `m${id}`).then(keysSeen)));
  expect(new Set(seen)).toEqual(new Set([100]));
  expect(run.mock.calls.filter(([sql]) => sql === 'COMMIT')).toHaveLength(1);
  expect(database.rows(z.object({ synchronous: z.int() }), 'PRAGMA synchronous')).toEqual([{ synchronous: 2 }]);
  for (const each of [database, reader]) each.close();
});

test('its folder and all its files are private', async () => {
  const database = new Database(file);
  await addKey(database, 'web');
  const modes = [path.dirname(file), file, `${file}-wal`, `${file}-shm`].map((each) => fs.statSync(each).mode & 0o777);
  database.close();
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
});

test('a newer format is refused and left as it is', () => {
  new Database(file).close();
  const newer = MIGRATIONS.length + 1;
  const raw = new DatabaseSync(file);
  raw.exec(`PRAGMA user_version = ${newer}`);
  expect(() => new Database(file)).toThrow(`cannot open the store ${file}: it has format ${newer}`);
  expect(raw.prepare('PRAGMA user_version').get().user_version).toBe(newer);
  raw.close();
});

test('an older format is migrated with all that it holds, or left as it was if a step fails', async () => {
  const old = new Database(file);
  await addKey(old, 'web');
  old.close();
  const next = [...MIGRATIONS, "ALTER TABLE keys ADD note TEXT NOT NULL DEFAULT 'new'"];
  expect(() => new Database(file, [...next, 'no such statement'])).toThrow('cannot open the store');
  new Database(file).close();
  const migrated = new Database(file, next);
  expect(migrated.rows(z.object({ id: z.string(), note: z.string() }), 'SELECT * FROM keys')).toEqual([
    { id: 'web', note: 'new' },
  ]);
  migrated.close();
});

test('a file that is no database is named', () => {
  fs.mkdirSync(path.dirname(file));
  fs.writeFileSync(file, 'not a database '.repeat(100));
  expect(() => new Database(file)).toThrow(`cannot open the store ${file}`);
});
