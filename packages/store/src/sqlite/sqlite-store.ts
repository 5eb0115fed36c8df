import path from 'node:path';
import { bytesSchema, decodeAs, encode, endingSchema, KEY_STATES, OUTCOMES } from '@brine/core';
import type { JobOutcome, KeyRecord, KeyState } from '@brine/core';
import * as z from 'zod/mini';
import { decodeJob, encodeRequest } from '../job-encoding';
import type { Job, KeyEdit, MinionData, OpenPart, Part, PartId, Store, StoredRender } from '../store';
import { Database } from './database';

const origin = z.enum(['master', 'caller']);
const outcome = z.nullable(z.enum(OUTCOMES));

const keyRow = z.object({ id: z.string(), publicKey: z.string(), state: z.enum(KEY_STATES) });
const countRow = z.object({ count: z.int() });
const minionRow = z.object({ id: z.string(), grains: bytesSchema, pillar: bytesSchema });
const jobRow = z.object({ jid: z.string(), origin, request: bytesSchema });
const partRow = z.object({ minion: z.string(), ending: z.nullable(bytesSchema) });
const renderRow = z.object({ sealed: bytesSchema });
const outcomeRow = z.object({ minion: z.string(), outcome });
const openPartRow = z.object({ jid: z.string(), minion: z.string(), origin, outcome });

const SELECT_KEYS = 'SELECT id, public_key AS publicKey, state FROM keys';
const SELECT_PARTS = 'SELECT minion, ending FROM parts WHERE jid = ?';
const DELETE_KEY = 'DELETE FROM keys WHERE id = ? AND public_key = ? AND state = ?';
const OF_PART = 'jid = ? AND minion = ?';
const IS_OPEN = "(outcome IS NULL OR outcome = 'lost')";
const SELECT_OPEN_PARTS = `SELECT jid, minion, origin, outcome FROM parts INDEXED BY open_parts JOIN jobs USING (jid) WHERE ${IS_OPEN}`;
const AFTER_EVERY_JID = '~';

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
      ? this.#read(keyRow, `${SELECT_KEYS} ORDER BY id`)
      : this.#read(keyRow, `${SELECT_KEYS} WHERE id = ?`, id);
  }

  async countKeys(state: KeyState): Promise<number> {
    const [row] = await this.#read(countRow, 'SELECT count(*) AS count FROM keys WHERE state = ?', state);
    return row?.count ?? 0;
  }

  editKeys({ remove = [], put = [] }: KeyEdit): Promise<void> {
    const database = this.#database;
    return database.write(() => {
      for (const { id, publicKey, state } of remove) {
        const removed = database.run(DELETE_KEY, id, publicKey, state);
        if (removed > 0 && state === 'accepted') database.run('DELETE FROM minions WHERE id = ?', id);
      }
      for (const { id, publicKey, state } of put) {
        database.run('INSERT OR REPLACE INTO keys VALUES (?, ?, ?)', id, publicKey, state);
      }
    });
  }

  minionData(): Promise<MinionData[]> {
    return this.#read(minionRow, 'SELECT id, grains, pillar FROM minions');
  }

  async saveMinionData({ id, grains, pillar }: MinionData): Promise<void> {
    const sql = "INSERT OR REPLACE INTO minions SELECT id, ?, ? FROM keys WHERE id = ? AND state = 'accepted'";
    await this.#write(sql, grains, pillar, id);
  }

  addJob(job: Job, parts: readonly Part[]): Promise<void> {
    const database = this.#database;
    return database.write(() => {
      database.run('INSERT INTO jobs VALUES (?, ?, ?)', job.jid, job.origin, encodeRequest(job));
      for (const part of parts) {
        database.run('INSERT INTO parts VALUES (?, ?, ?, ?)', job.jid, part.minion, ...columnsOf(part));
      }
    });
  }

  async job(jid: string): Promise<Job | undefined> {
    return (await this.#read(jobRow, 'SELECT * FROM jobs WHERE jid = ?', jid)).map(decodeJob)[0];
  }

  async jobs({ before = AFTER_EVERY_JID, limit }: { before?: string | undefined; limit: number }): Promise<Job[]> {
    const rows = await this.#read(jobRow, 'SELECT * FROM jobs WHERE jid < ? ORDER BY jid DESC LIMIT ?', before, limit);
    return rows.map(decodeJob);
  }

  async parts(jid: string, minion?: string): Promise<Part[]> {
    const rows = await (minion === undefined
      ? this.#read(partRow, `${SELECT_PARTS} ORDER BY minion`, jid)
      : this.#read(partRow, `${SELECT_PARTS} AND minion = ?`, jid, minion));
    return rows.map(({ minion, ending }) => ({ minion, ending: ending ? decodeAs(endingSchema, ending) : undefined }));
  }

  async outcomes(jid: string): Promise<Map<string, JobOutcome | undefined>> {
    const rows = await this.#read(outcomeRow, 'SELECT minion, outcome FROM parts WHERE jid = ? ORDER BY minion', jid);
    return new Map(rows.map((row) => [row.minion, row.outcome ?? undefined]));
  }

  async openParts(minion?: string): Promise<OpenPart[]> {
    const rows = await (minion === undefined
      ? this.#read(openPartRow, SELECT_OPEN_PARTS)
      : this.#read(openPartRow, `${SELECT_OPEN_PARTS} AND minion = ?`, minion));
    return rows.map(({ outcome, ...part }) => ({ ...part, isLost: outcome === 'lost' }));
  }

  updatePart(jid: string, part: Part): Promise<boolean> {
    const database = this.#database;
    const { minion, ending } = part;
    return database.write(() => {
      const sql = `UPDATE parts SET outcome = ?, ending = ? WHERE ${OF_PART} AND ${IS_OPEN}`;
      if (ending && ending.outcome !== 'lost') database.run(`DELETE FROM renders WHERE ${OF_PART}`, jid, minion);
      return database.run(sql, ...columnsOf(part), jid, minion) > 0;
    });
  }

  pruneJobs(before: string, limit: number): Promise<number> {
    const running = 'SELECT 1 FROM parts WHERE parts.jid = jobs.jid AND outcome IS NULL';
    const old = `SELECT jid FROM jobs WHERE jid < ? AND NOT EXISTS (${running}) LIMIT ?`;
    return this.#write(`DELETE FROM jobs WHERE jid IN (${old})`, before, limit);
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

  #read<Row>(schema: z.ZodMiniType<Row>, sql: string, ...parameters: (string | number)[]): Promise<Row[]> {
    return new Promise((resolve) => resolve(this.#database.rows(schema, sql, ...parameters)));
  }

  #write(...statement: Parameters<Database['run']>): Promise<number> {
    return this.#database.write(() => this.#database.run(...statement));
  }
}

function columnsOf({ ending }: Part): [outcome: string | null, ending: Uint8Array | null] {
  return ending ? [ending.outcome, encode(ending)] : [null, null];
}
