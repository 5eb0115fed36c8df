import * as z from 'zod/mini';
import type { Reader } from '../connection';
import { tryLock } from '../locks';
import { countRow, jidRow, jids, jidText, sql } from '../sql';
import { alone } from '../write';
import { waitingJids } from './offers';

/** Pruning holds up the master's other writes, so it stops after the job that passes this many rows. */
const ROWS_PRUNED_A_COMMIT = 500;

const lockedRow = z.object({ jid: z.string(), isRunning: z.boolean() });

export async function usedBytes(reader: Reader): Promise<number> {
  const [row] = await reader.rows(countRow, sql`SELECT coalesce(sum(bytes), 0)::bigint AS count FROM usage`);
  return row?.count ?? 0;
}

/** While one master prunes, the others find nothing to do. */
export const prune = alone(async (transaction, { before = '~', now }: { before?: string | undefined; now: number }) => {
  if ((await transaction.run(tryLock('pruning'))) === 0) return 0;
  const oldest = await transaction.rows(
    jidRow,
    sql`
    SELECT jid FROM (
      SELECT jid, sum(part_count + 1) OVER (ORDER BY jid) - (part_count + 1) AS rows_before FROM jobs
      WHERE jid < ${jidText(before)} AND jid NOT IN (SELECT jid FROM parts WHERE outcome IS NULL UNION ${waitingJids(now)})
      ORDER BY jid LIMIT ${ROWS_PRUNED_A_COMMIT}
    ) AS oldest WHERE rows_before < ${ROWS_PRUNED_A_COMMIT}`,
  );
  if (oldest.length === 0) return 0;
  // Another master may just have opened one of their parts.
  const locked = await transaction.rows(
    lockedRow,
    sql`
    SELECT jid, outcome IS NULL AS "isRunning" FROM parts
    WHERE jid = ANY (${jids(oldest)}) AND coalesce(outcome, 'lost') IN ('lost', 'not started', 'not connected') FOR UPDATE`,
  );
  const running = new Set(locked.filter(({ isRunning }) => isRunning).map(({ jid }) => jid));
  const pruned = jids(oldest.filter(({ jid }) => !running.has(jid)));
  return transaction.run(sql`
    WITH cleared AS (DELETE FROM parts WHERE jid = ANY (${pruned}))
    DELETE FROM jobs WHERE jid = ANY (${pruned})`);
});
