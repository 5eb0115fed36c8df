import { BrineError } from '@brine/core';
import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import type { Session } from '../connection';
import { sql } from '../sql';

const keyRow = z.object({ publicKey: nameColumn });

export async function agreeOnKey(session: Session, publicKey: string): Promise<string> {
  const [row] = await session.rows(
    keyRow,
    sql`
    UPDATE cluster SET public_key = coalesce(public_key, ${publicKey}) RETURNING public_key AS "publicKey"`,
  );
  if (!row) throw new BrineError('the store is damaged: its table brine.cluster is empty');
  return row.publicKey;
}
