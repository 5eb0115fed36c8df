import { bytesSchema, encode, type Ending } from '@brine/core';
import * as z from 'zod/mini';
import type { PartId } from '../../store';
import type { Reader } from '../connection';
import { areNamed, byteas, integers, jids, jidText, minionRow, placeRow, onlyChecking, sql, type Sql } from '../sql';
import { alone, type WriteKind } from '../write';

const offerRow = z.object({ jid: z.string(), sealed: bytesSchema });

/** As a subquery for each offer it goes by the key of `parts`, of which a join might read all. */
function awaits(condition: Sql, now: number): Sql {
  return sql`until > ${Math.floor(now)} AND (
    SELECT true FROM parts WHERE parts.jid = offers.jid AND outcome = 'not connected' AND ${condition} LIMIT 1)`;
}

/** The jobs whose offer still stands for some minion. */
export function waitingJids(now: number): Sql {
  return sql`SELECT jid FROM offers WHERE ${awaits(sql`true`, now)}`;
}

export function standingFor(
  reader: Reader,
  minion: string,
  now: number,
): Promise<{ jid: string; sealed: Uint8Array }[]> {
  return reader.rows(
    offerRow,
    sql`SELECT jid, sealed FROM offers WHERE ${awaits(sql`minion = ${minion}`, now)} ORDER BY jid`,
  );
}

export async function awaitedAt(reader: Reader, master: string, now: number): Promise<string[]> {
  const rows = await reader.rows(
    minionRow,
    sql`
    SELECT minion FROM parts
    WHERE jid = ANY (ARRAY(SELECT jid FROM offers WHERE until > ${Math.floor(now)})) AND outcome = 'not connected'
    INTERSECT SELECT minion FROM presence WHERE master = ${master} AND is_connected
    ORDER BY minion`,
  );
  return rows.map(({ minion }) => minion);
}

/**
 * It locks the offer, so that it comes wholly before or after a withdrawal on another master. It fails for a minion that
 * has moved on, whose request a frozen master may still have had in its buffer.
 */
export const claim: WriteKind<PartId & { readonly now: number }, boolean> = {
  minionsOf: ({ minion }) => [minion],
  async apply(transaction, claims) {
    const [minions, times] = [claims.map(({ minion }) => minion), claims.map(({ now }) => now)];
    const claimed = await transaction.rows(
      placeRow,
      sql`
      WITH standing AS (
        SELECT jid, minion, place
        FROM unnest(${jids(claims)}, ${byteas(minions)}, ${integers(times)}) WITH ORDINALITY AS given (jid, minion, now, place)
        JOIN offers USING (jid) WHERE until > now AND NOT EXISTS (
          SELECT FROM presence WHERE presence.minion = given.minion AND master <> ${transaction.masterId}
        ) FOR SHARE OF offers
      )
      UPDATE parts SET outcome = NULL, ending = NULL, holder = ${transaction.masterId} FROM standing
      WHERE parts.jid = standing.jid AND parts.minion = standing.minion
        AND ${onlyChecking(sql`outcome = 'not connected'`)}
      RETURNING place`,
    );
    return areNamed(claims, claimed);
  },
};

export const withdraw = alone(
  async (transaction, { jid, now, ending }: { jid: string; now: number; ending: Ending }) => {
    const stood = await transaction.run(sql`
    WITH withdrawn AS (DELETE FROM offers WHERE jid = ${jidText(jid)} RETURNING until)
    SELECT FROM withdrawn WHERE until > ${Math.floor(now)}`);
    if (stood === 0) return [];
    const rows = await transaction.rows(
      minionRow,
      sql`
    UPDATE parts SET ending = ${encode(ending)} WHERE jid = ${jidText(jid)} AND outcome = 'not connected'
    RETURNING minion`,
    );
    return rows.map(({ minion }) => minion).sort();
  },
);
