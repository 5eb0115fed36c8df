import { createHash } from 'node:crypto';
import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import type { Session } from '../postgres/connection';
import { Sql, sql } from '../postgres/sql';
import type { CopiedRow, CopiedTable } from './copied-tables';

const digestRow = z.object({ digest: bytesSchema });

/** Of each column its length, or -1 for null, and then its bytes. */
export function digestOfRow(row: CopiedRow): Buffer {
  const hash = createHash('sha256');
  const length = Buffer.alloc(4);
  for (const value of row) {
    length.writeInt32BE(value?.length ?? -1);
    hash.update(length).update(value ?? '');
  }
  return hash.digest();
}

/** The digest of all rows' digests, which PostgreSQL works out as `digestOfRow` does from what it has stored. */
export async function digestOfCopy(session: Session, { name, columns, order }: CopiedTable): Promise<string> {
  const pieces = Object.entries(columns).map(([column, type]) => {
    const bytes = type === 'bytea' ? column : `convert_to(${column}::text, 'UTF8')`;
    return `coalesce(int4send(length(${bytes})) || ${bytes}, int4send(-1))`;
  });
  const digests = `SELECT sha256(${pieces.join(' || ')}) AS digest FROM ${name} ORDER BY ${order}`;
  await session.run(new Sql([`DECLARE digests CURSOR FOR ${digests}`]));
  const hash = createHash('sha256');
  for (;;) {
    const rows = await session.rows(digestRow, sql`FETCH 10000 FROM digests`);
    if (rows.length === 0) break;
    for (const { digest } of rows) hash.update(digest);
  }
  await session.run(sql`CLOSE digests`);
  return hash.digest('hex');
}
