import { BrineError } from '@brine/core';
import * as z from 'zod/mini';
import { Connection, sqlStateOf, type ConnectionOptions } from './connection';
import { lock } from './locks';
import { MIGRATIONS } from './migrations';
import { Sql, sql } from './sql';

const OLDEST_POSTGRESQL = 14;
/** A change of format may rewrite every return. */
const MIGRATION_MS = 600_000;
/** A wrong user or password, or no such database: waiting does not help. */
const MISTAKE_CODES = /^(28|3D)/;

const serverRow = z.object({ major: z.int() });
const formatRow = z.object({ format: z.int() });

/** Brings the database to the current format. Of masters that start together, one does it and the others wait. */
export async function prepareSchema(options: ConnectionOptions, migrations = MIGRATIONS): Promise<void> {
  const isCurrent = await connected(options, async (connection) => {
    await assertRecent(connection);
    return (await formatOf(connection, migrations)) === migrations.length;
  });
  if (isCurrent) return;
  await connected({ ...options, patienceMs: MIGRATION_MS }, (connection) => migrate(connection, migrations));
}

/** Runs `work` on a connection of its own. */
export async function connected<T>(
  options: ConnectionOptions,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = await Connection.open(options).catch((error: unknown) => {
    const isMistake = error instanceof BrineError && MISTAKE_CODES.test(sqlStateOf(error) ?? '');
    throw isMistake ? new BrineError(error.message) : error;
  });
  return work(connection).finally(() => connection.close());
}

async function migrate(connection: Connection, migrations: readonly string[]): Promise<void> {
  await connection.run(sql`BEGIN`);
  await connection.run(lock('schema'));
  const format = await formatOf(connection, migrations);
  // IF NOT EXISTS would need the right to create it, even where an administrator already has.
  const hasSchema = (await connection.run(sql`SELECT FROM pg_namespace WHERE nspname = 'brine'`)) > 0;
  if (!hasSchema) await connection.run(sql`CREATE SCHEMA brine`);
  for (const migration of migrations.slice(format)) await connection.run(new Sql([migration]));
  if (format < migrations.length) await connection.run(sql`UPDATE brine.cluster SET format = ${migrations.length}`);
  await connection.run(sql`COMMIT`);
}

async function assertRecent(connection: Connection): Promise<void> {
  const statement = sql`SELECT current_setting('server_version_num')::integer / 10000 AS major`;
  const [{ major } = { major: 0 }] = await connection.rows(serverRow, statement);
  if (major >= OLDEST_POSTGRESQL) return;
  throw new BrineError(
    `cannot open the store at ${connection.place}: it is PostgreSQL ${major}, and Brine needs ${OLDEST_POSTGRESQL} or later`,
  );
}

async function formatOf(connection: Connection, { length: newest }: readonly string[]): Promise<number> {
  const tables = await connection.run(sql`SELECT FROM pg_tables WHERE schemaname = 'brine' AND tablename = 'cluster'`);
  if (tables === 0) return 0;
  const [{ format } = { format: 0 }] = await connection.rows(formatRow, sql`SELECT format FROM brine.cluster`);
  if (format <= newest) return format;
  throw new BrineError(
    `cannot open the store at ${connection.place}: it has format ${format}, and this release of Brine reads formats up to ${newest}`,
  );
}
