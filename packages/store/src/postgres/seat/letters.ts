import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import type { Letter } from '../../shared-store';
import type { Session } from '../connection';
import { byteas, integers, sql } from '../sql';

const BYTES_A_BAG = 8_000_000;
const LETTERS_A_BAG = 2000;

const letterRow = z.object({ seat: z.int(), sealed: bytesSchema });

export const LETTERS_CHANNEL = 'brine_letters_';

export async function post(session: Session, sender: number, letters: readonly Letter[]): Promise<void> {
  const posted = bagsOf(letters).map((bag) =>
    session.run(sql`
      WITH posted AS (
        INSERT INTO letters (sender, recipient, sealed)
        SELECT ${sender}, * FROM unnest(${integers(bag.map(({ seat }) => seat))}, ${byteas(bag.map(({ sealed }) => sealed))})
        RETURNING recipient
      )
      SELECT pg_notify(${LETTERS_CHANNEL}::text || recipient, '') FROM posted GROUP BY recipient`),
  );
  // All are queued at once, so that those of a later call cannot come between them.
  await Promise.all(posted);
}

export function collect(session: Session, recipient: number): Promise<Letter[]> {
  return session.rows(
    letterRow,
    sql`
    WITH waiting AS (
      SELECT serial, sum(length(sealed)) OVER (ORDER BY serial) - length(sealed) AS bytes_before
      FROM letters WHERE recipient = ${recipient} ORDER BY serial LIMIT ${LETTERS_A_BAG}
    ), collected AS (
      DELETE FROM letters
      WHERE recipient = ${recipient} AND serial <= (SELECT max(serial) FROM waiting WHERE bytes_before < ${BYTES_A_BAG})
      RETURNING serial, sender, sealed
    )
    SELECT sender AS seat, sealed FROM collected ORDER BY serial`,
  );
}

function bagsOf(letters: readonly Letter[]): Letter[][] {
  const bags: Letter[][] = [];
  let room = 0;
  for (const letter of letters) {
    if (room <= 0) {
      bags.push([]);
      room = BYTES_A_BAG;
    }
    bags.at(-1)?.push(letter);
    room -= letter.sealed.length;
  }
  return bags;
}
