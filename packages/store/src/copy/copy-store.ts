import { createHash } from 'node:crypto';
import { BrineError } from '@brine/core';
import type { Connection, Session } from '../postgres/connection';
import { connected, prepareSchema } from '../postgres/schema';
import { hasSeatedMaster } from '../postgres/seat/masters';
import { byteas, joined, Sql, sql } from '../postgres/sql';
import { announceFleet } from '../postgres/tables/changes';
import { agreeOnKey } from '../postgres/tables/cluster';
import { SqliteStore } from '../sqlite/sqlite-store';
import { COPIED_TABLES, type CopiedRow, type CopiedTable } from './copied-tables';
import { digestOfCopy, digestOfRow } from './digest';
import { Source } from './source';

export interface CopyOrder {
  readonly cacheDir: string;
  readonly url: string;
  /** Of the key that unseals what the store holds. */
  readonly publicKey: string;
  readonly notes: ReadonlyMap<string, Uint8Array>;
}

export interface CopyReport {
  readonly from: string;
  readonly to: string;
  /** How many each table has. */
  readonly rows: ReadonlyMap<string, number>;
}

const PATIENCE_MS = 600_000;
const FILLED_TABLES = [...COPIED_TABLES.map(({ name }) => name), 'notes'];

/** Copies a SQLite store into an empty PostgreSQL one, in one transaction that commits only if every row checks. */
export async function copyStore(order: CopyOrder): Promise<CopyReport> {
  const from = SqliteStore.fileIn(order.cacheDir);
  const options = { url: order.url, name: 'brine store.migrate' };
  const source = new Source(from);
  try {
    await prepareSchema(options);
    return await connected({ ...options, patienceMs: PATIENCE_MS }, async (target) => {
      await target.configure({ idle_in_transaction_session_timeout: String(PATIENCE_MS) });
      await target.run(sql`BEGIN`);
      await reserve(target, order.publicKey);
      const rows = new Map<string, number>();
      for (const table of COPIED_TABLES) rows.set(table.name, await copyTable(source, target, table));
      for (const [name, bytes] of order.notes) await target.run(sql`INSERT INTO notes VALUES (${name}, 1, ${bytes})`);
      await announceFleet(target);
      source.assertUnchanged();
      await target.run(sql`COMMIT`);
      return { from, to: target.place, rows };
    });
  } finally {
    source.close();
  }
}

async function reserve(target: Connection, publicKey: string): Promise<void> {
  const refusal = (reason: string) =>
    new BrineError(`nothing was copied, since the store at ${target.place} ${reason}`);
  const assertUnused = async (): Promise<void> => {
    if (await hasSeatedMaster(target)) throw refusal('has a running master');
    for (const table of FILLED_TABLES) {
      if ((await target.run(new Sql([`SELECT FROM ${table} LIMIT 1`]))) > 0)
        throw refusal(`is not empty: it has ${table}`);
    }
  };
  // Looking first spares a cluster that is in use the lock.
  await assertUnused();
  await target.run(new Sql([`LOCK TABLE cluster, masters, ${FILLED_TABLES.join()} IN EXCLUSIVE MODE`]));
  await assertUnused();
  if ((await agreeOnKey(target, publicKey)) !== publicKey) throw refusal('belongs to masters that have another key');
}

async function copyTable(source: Source, target: Session, table: CopiedTable): Promise<number> {
  const original = createHash('sha256');
  let count = 0;
  for (const batch of source.batchesOf(table)) {
    for (const row of batch) original.update(digestOfRow(row));
    await target.run(insertionOf(table, batch));
    count += batch.length;
  }
  await target.run(new Sql([`ANALYZE ${table.name}`]));
  if ((await digestOfCopy(target, table)) === original.digest('hex')) return count;
  throw new BrineError(`the copy of the table ${table.name} differs from the original, so all of it is discarded`);
}

function insertionOf({ name, columns }: CopiedTable, rows: readonly CopiedRow[]): Sql {
  const values = Object.values(columns).map((type, at) => {
    const bytes = sql`unnest(${byteas(rows.map((row) => row[at] ?? null))})`;
    return type === 'bytea' ? bytes : sql`convert_from(${bytes}, 'UTF8')::${new Sql([type])}`;
  });
  return sql`INSERT INTO ${new Sql([`${name} (${Object.keys(columns).join()})`])} SELECT ${joined(values)}`;
}
