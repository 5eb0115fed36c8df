import path from 'node:path';
import { bytesSchema, decodeAs, encode, endingSchema, KEY_STATES, OUTCOMES } from '@brine/core';
import type { Ending, JobOutcome, KeyRecord, KeyState } from '@brine/core';
import * as z from 'zod/mini';
import { decodeJob, encodeRequest } from '../job-encoding';
import { conflictOf, idsTouchedBy } from '../key-edit';
import { nameColumn } from '../name-column';
import type { Job, JobPage, KeyEdit, MinionData, OpenPart, Part, PartId } from '../store';
import type { StoredMineEdit, StoredMineEntry } from '../store';
import { JOB_ORIGINS, type Store, type StoredOffer, type StoredRender } from '../store';
import { Database } from './database';

const origin = z.enum(JOB_ORIGINS);
const outcome = z.nullable(z.enum(OUTCOMES));

const keyRow = z.object({ id: nameColumn, publicKey: nameColumn, state: z.enum(KEY_STATES) });
const countRow = z.object({ count: z.int() });
const minionRow = z.object({ id: nameColumn, grains: bytesSchema, pillar: bytesSchema });
const mineRow = z.object({ minion: nameColumn, name: nameColumn, sealed: bytesSchema });
const jobRow = z.object({ jid: z.string(), origin, request: bytesSchema });
const partRow = z.object({ ending: z.nullable(bytesSchema) });
const renderRow = z.object({ sealed: bytesSchema });
const offerRow = z.object({ jid: z.string(), sealed: bytesSchema });
const jidRow = z.object({ jid: z.string() });
const minionIdRow = z.object({ minion: nameColumn });
const outcomeRow = z.object({ minion: nameColumn, outcome });
const openPartRow = z.object({ jid: z.string(), minion: nameColumn, origin, outcome });

const [ID, MINION, NAME] = [asBytes('id'), asBytes('minion'), asBytes('name')];
const SELECT_KEYS = `SELECT ${ID}, CAST(public_key AS BLOB) AS publicKey, state FROM keys`;
const DELETE_KEY = 'DELETE FROM keys WHERE id = ? AND public_key = ? AND state = ?';
const OF_PART = 'jid = ? AND minion = ?';
const IS_OPEN = "(outcome IS NULL OR outcome = 'lost')";
const SELECT_OPEN_PARTS = `SELECT jid, ${MINION}, origin, outcome FROM parts INDEXED BY open_parts JOIN jobs USING (jid) WHERE ${IS_OPEN}`;
const IS_WAITED_FOR =
  "outcome = 'not connected' AND EXISTS (SELECT 1 FROM offers WHERE offers.jid = parts.jid AND until > ?)";
const AFTER_EVERY_JID = '~';
/** Pruning holds the master up while it commits, so it stops after the job that passes this many rows. */
const ROWS_PRUNED_A_COMMIT = 500;

/** The store of a master that stands alone: one file under its `cachedir`. */
export class SqliteStore implements Store {
  readonly #database: Database;

  constructor(cacheDir: string) {
    this.#database = new Database(SqliteStore.fileIn(cacheDir));
  }

  static fileIn(cacheDir: string): string {
    return path.join(cacheDir, 'brine', 'store.sqlite');
  }

  keys(id?: string): Promise<KeyRecord[]> {
    return id === undefined
      ? this.#read(keyRow, `${SELECT_KEYS} ORDER BY keys.id`)
      : this.#read(keyRow, `${SELECT_KEYS} WHERE id = ?`, id);
  }

  async countKeys(state: KeyState): Promise<number> {
    const [row] = await this.#read(countRow, 'SELECT count(*) AS count FROM keys WHERE state = ?', state);
    return row?.count ?? 0;
  }

  editKeys(edit: KeyEdit): Promise<void> {
    const database = this.#database;
    const { remove = [], put = [], seen } = edit;
    return database.write(() => {
      const keysOf = (id: string) => database.rows(keyRow, `${SELECT_KEYS} WHERE id = ?`, id);
      const conflict = seen && conflictOf(edit, idsTouchedBy(edit).flatMap(keysOf));
      if (conflict) throw conflict;
      for (const { id, publicKey, state } of remove) {
        const removed = database.run(DELETE_KEY, id, publicKey, state);
        if (removed === 0 || state !== 'accepted') continue;
        database.run('DELETE FROM minions WHERE id = ?', id);
        database.run('DELETE FROM mine WHERE minion = ?', id);
      }
      for (const { id, publicKey, state } of put) {
        database.run('INSERT OR REPLACE INTO keys VALUES (?, ?, ?)', id, publicKey, state);
      }
    });
  }

  minionData(): Promise<MinionData[]> {
    return this.#read(minionRow, `SELECT ${ID}, grains, pillar FROM minions`);
  }

  async saveMinionData({ id, grains, pillar }: MinionData): Promise<void> {
    const sql = "INSERT OR REPLACE INTO minions SELECT id, ?, ? FROM keys WHERE id = ? AND state = 'accepted'";
    await this.#write(sql, grains, pillar, id);
  }

  mine(): Promise<StoredMineEntry[]> {
    return this.#read(mineRow, `SELECT ${MINION}, ${NAME}, sealed FROM mine`);
  }

  editMine(minion: string, { put, remove }: StoredMineEdit): Promise<void> {
    const database = this.#database;
    const sql = "INSERT OR REPLACE INTO mine SELECT id, ?, ? FROM keys WHERE id = ? AND state = 'accepted'";
    return database.write(() => {
      for (const [name, sealed] of put) database.run(sql, name, sealed, minion);
      for (const name of remove) database.run('DELETE FROM mine WHERE minion = ? AND name = ?', minion, name);
    });
  }

  addJob(job: Job, parts: readonly Part[], offer?: StoredOffer): Promise<void> {
    const database = this.#database;
    return database.write(() => {
      this.#insertJob(job, parts);
      if (offer) database.run('INSERT INTO offers VALUES (?, ?, ?)', job.jid, offer.until, offer.sealed);
    });
  }

  addEndedJob(job: Job & { ownJid: string }, part: Part): Promise<boolean> {
    const database = this.#database;
    return database.write(() => {
      const sql = 'SELECT jid FROM own_jids WHERE minion = ? AND own_jid = ?';
      if (database.rows(jidRow, sql, part.minion, job.ownJid).length > 0) return false;
      this.#insertJob(job, [part]);
      return database.run('INSERT INTO own_jids VALUES (?, ?, ?)', job.jid, part.minion, job.ownJid) > 0;
    });
  }

  async job(jid: string): Promise<Job | undefined> {
    return (await this.#read(jobRow, 'SELECT * FROM jobs WHERE jid = ?', jid)).map(decodeJob)[0];
  }

  async jobs({ after = '', before = AFTER_EVERY_JID, oldestFirst, limit }: JobPage): Promise<Job[]> {
    const sql = `SELECT * FROM jobs WHERE jid > ? AND jid < ? ORDER BY jid ${oldestFirst ? 'ASC' : 'DESC'} LIMIT ?`;
    return (await this.#read(jobRow, sql, after, before, limit)).map(decodeJob);
  }

  async part({ jid, minion }: PartId): Promise<Part | undefined> {
    const [row] = await this.#read(partRow, `SELECT ending FROM parts WHERE ${OF_PART}`, jid, minion);
    return (
      row && { minion: minion.toWellFormed(), ending: row.ending ? decodeAs(endingSchema, row.ending) : undefined }
    );
  }

  async outcomes(jid: string): Promise<Map<string, JobOutcome | undefined>> {
    const sql = `SELECT ${MINION}, outcome FROM parts WHERE jid = ? ORDER BY parts.minion`;
    const rows = await this.#read(outcomeRow, sql, jid);
    return new Map(rows.map((row) => [row.minion, row.outcome ?? undefined]));
  }

  async openParts(minion?: string): Promise<OpenPart[]> {
    const rows = await (minion === undefined
      ? this.#read(openPartRow, SELECT_OPEN_PARTS)
      : this.#read(openPartRow, `${SELECT_OPEN_PARTS} AND minion = ?`, minion));
    return rows.map(({ outcome, ...part }) => ({ ...part, isLost: outcome === 'lost' }));
  }

  async unfinishedJobs(now: number): Promise<Job[]> {
    const open = `SELECT jid FROM parts INDEXED BY open_parts WHERE ${IS_OPEN}`;
    const waiting = "SELECT jid FROM offers CROSS JOIN parts USING (jid) WHERE until > ? AND outcome = 'not connected'";
    const sql = `SELECT * FROM jobs WHERE jid IN (${open} UNION ${waiting})`;
    return (await this.#read(jobRow, sql, now)).map(decodeJob);
  }

  updatePart(jid: string, part: Part): Promise<boolean> {
    return this.#setEnding(jid, part);
  }

  /** There is no other master to hold it. */
  declarePart(jid: string, part: Part): Promise<boolean> {
    return this.#setEnding(jid, part);
  }

  #setEnding(jid: string, part: Part): Promise<boolean> {
    const database = this.#database;
    const { minion, ending } = part;
    return database.write(() => {
      const sql = `UPDATE parts SET outcome = ?, ending = ? WHERE ${OF_PART} AND ${IS_OPEN}`;
      if (ending && ending.outcome !== 'lost') database.run(`DELETE FROM renders WHERE ${OF_PART}`, jid, minion);
      return database.run(sql, ...columnsOf(part), jid, minion) > 0;
    });
  }

  updateUnstarted(jid: string, minions: readonly string[], ending: Ending | undefined): Promise<number> {
    const sql = `UPDATE parts SET outcome = ?, ending = ? WHERE ${OF_PART} AND outcome = 'not started'`;
    const update = (minion: string) => this.#database.run(sql, ...columnsOf({ minion, ending }), jid, minion);
    return this.#database.write(() => minions.reduce((count, minion) => count + update(minion), 0));
  }

  pruneJobs({ before = AFTER_EVERY_JID, now }: { before?: string | undefined; now: number }): Promise<number> {
    const database = this.#database;
    const needed = `SELECT 1 FROM parts WHERE parts.jid = jobs.jid AND (outcome IS NULL OR ${IS_WAITED_FOR})`;
    const oldest = `SELECT jid FROM jobs WHERE jid > ? AND jid < ? AND NOT EXISTS (${needed}) ORDER BY jid LIMIT 1`;
    return database.write(() => {
      let [jobs, rows, after] = [0, 0, ''];
      for (; rows < ROWS_PRUNED_A_COMMIT; jobs++) {
        const [job] = database.rows(jidRow, oldest, after, before, now);
        if (!job) break;
        rows += database.run('DELETE FROM parts WHERE jid = ?', job.jid);
        rows += database.run('DELETE FROM jobs WHERE jid = ?', job.jid);
        after = job.jid;
      }
      return jobs;
    });
  }

  async usedBytes(): Promise<number> {
    const pages = 'pragma_page_count(), pragma_freelist_count(), pragma_page_size()';
    const sql = `SELECT (page_count - freelist_count) * page_size AS count FROM ${pages}`;
    return (await this.#read(countRow, sql))[0]?.count ?? 0;
  }

  offersFor(minion: string, now: number): Promise<{ jid: string; sealed: Uint8Array }[]> {
    const standing = "minion = ? AND outcome = 'not connected' AND until > ?";
    const sql = `SELECT jid, sealed FROM offers CROSS JOIN parts USING (jid) WHERE ${standing} ORDER BY jid`;
    return this.#read(offerRow, sql, minion, now);
  }

  async claimOffer({ jid, minion }: PartId, now: number): Promise<boolean> {
    const sql = `UPDATE parts SET outcome = NULL, ending = NULL WHERE ${OF_PART} AND ${IS_WAITED_FOR}`;
    return (await this.#write(sql, jid, minion, now)) > 0;
  }

  withdrawOffer(jid: string, now: number, ending: Ending): Promise<string[]> {
    const database = this.#database;
    return database.write(() => {
      const sql = `UPDATE parts SET ending = ? WHERE jid = ? AND ${IS_WAITED_FOR} RETURNING ${MINION}`;
      const rows = database.rows(minionIdRow, sql, encode(ending), jid, now);
      database.run('DELETE FROM offers WHERE jid = ?', jid);
      return rows.map(({ minion }) => minion).sort();
    });
  }

  async addRender({ jid, minion }: PartId, { name, target, sealed }: StoredRender): Promise<boolean> {
    const sql = `INSERT OR IGNORE INTO renders SELECT jid, minion, ?, ?, ? FROM parts WHERE ${OF_PART} AND ${IS_OPEN}`;
    return (await this.#write(sql, name, target ?? null, sealed, jid, minion)) > 0;
  }

  async render({ jid, minion }: PartId, name: string): Promise<Uint8Array | undefined> {
    const [row] = await this.#read(
      renderRow,
      `SELECT sealed FROM renders WHERE ${OF_PART} AND name = ?`,
      jid,
      minion,
      name,
    );
    return row?.sealed;
  }

  async countRenders({ jid, minion }: PartId, target: string): Promise<number> {
    const sql = `SELECT count(*) AS count FROM renders WHERE ${OF_PART} AND target = ?`;
    return (await this.#read(countRow, sql, jid, minion, target))[0]?.count ?? 0;
  }

  close(): Promise<void> {
    return Promise.resolve().then(() => this.#database.close());
  }

  #insertJob(job: Job, parts: readonly Part[]): void {
    this.#database.run('INSERT INTO jobs VALUES (?, ?, ?)', job.jid, job.origin, encodeRequest(job));
    for (const part of parts) {
      this.#database.run('INSERT INTO parts VALUES (?, ?, ?, ?)', job.jid, part.minion, ...columnsOf(part));
    }
  }

  #read<Row>(schema: z.ZodMiniType<Row>, sql: string, ...parameters: (string | number)[]): Promise<Row[]> {
    return new Promise((resolve) => resolve(this.#database.rows(schema, sql, ...parameters)));
  }

  #write(...statement: Parameters<Database['run']>): Promise<number> {
    return this.#database.write(() => this.#database.run(...statement));
  }
}

function asBytes(column: string): string {
  return `CAST(${column} AS BLOB) AS ${column}`;
}

function columnsOf({ ending }: Part): [outcome: string | null, ending: Uint8Array | null] {
  return ending ? [ending.outcome, encode(ending)] : [null, null];
}
