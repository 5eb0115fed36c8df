import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import type { Note } from '../../shared-store';
import type { Reader } from '../connection';
import { byteas, sql } from '../sql';
import { alone } from '../write';

const noteRow = z.object({ version: z.int(), bytes: bytesSchema });
const nameRow = z.object({ name: nameColumn });

export async function read(reader: Reader, name: string): Promise<Note | undefined> {
  return (await reader.rows(noteRow, sql`SELECT version, bytes FROM notes WHERE name = ${name}`))[0];
}

export async function names(reader: Reader, prefix: string): Promise<string[]> {
  // No byte of UTF-8 is as high as this one.
  const bound = Buffer.concat([Buffer.from(prefix), Uint8Array.of(0xff)]);
  const rows = await reader.rows(
    nameRow,
    sql`SELECT name FROM notes WHERE name >= ${prefix} AND name < ${bound} ORDER BY name`,
  );
  return rows.map(({ name }) => name);
}

export const replace = alone(async (transaction, { name, version, bytes }: Note & { readonly name: string }) => {
  const statement =
    version === 0
      ? sql`INSERT INTO notes VALUES (${name}, 1, ${bytes}) ON CONFLICT DO NOTHING`
      : sql`UPDATE notes SET version = version + 1, bytes = ${bytes} WHERE name = ${name} AND version = ${version}`;
  return (await transaction.run(statement)) > 0;
});

export const remove = alone(async (transaction, removed: readonly string[]) => {
  await transaction.run(sql`DELETE FROM notes WHERE name = ANY (${byteas(removed)})`);
});
