import { BrineError, encode, type Ending } from '@brine/core';
import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import { MOST_MASTERS, type MasterCard, type MasterRecord } from '../../shared-store';
import type { Session } from '../connection';
import { SEAT_LOCKS, SLOT_LOCKS } from '../locks';
import { sql } from '../sql';

/** The numbers of the seats that last. Each is a lock, which ends with its connection. */
const SEATS = sql`
  SELECT objid::integer FROM pg_locks
  WHERE locktype = 'advisory' AND classid = ${SEAT_LOCKS} AND objsubid = 2 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
const IS_SEATED = sql`seat = ANY (ARRAY(${SEATS}))`;
const IS_UNSENT = sql`
  EXISTS (SELECT FROM presence WHERE presence.minion = parts.minion AND master <> parts.holder)
  AND EXISTS (SELECT FROM jobs WHERE jobs.jid = parts.jid AND origin = 'master')`;

const seatRow = z.object({ seat: z.int() });
const masterRow = z.object({
  id: z.string(),
  name: nameColumn,
  version: nameColumn,
  seat: z.int(),
  isSeated: z.boolean(),
  isKnownGone: z.boolean(),
  seenAt: z.int(),
  now: z.int(),
});

export function backendNameOf(masterId: string): string {
  return `brine ${masterId}`;
}

export async function hasSeatedMaster(session: Session): Promise<boolean> {
  return (await session.run(SEATS)) > 0;
}

export async function lockSlot(session: Session, preferred: number | undefined): Promise<number> {
  const slots = Array.from({ length: MOST_MASTERS }, (_, slot) => slot);
  for (const slot of preferred === undefined ? slots : [preferred, ...slots]) {
    if ((await session.run(sql`SELECT WHERE pg_try_advisory_lock(${SLOT_LOCKS}, ${slot})`)) > 0) return slot;
  }
  throw new BrineError(`the cluster already has ${MOST_MASTERS} masters`);
}

/** A number is never used twice, so its lock cannot be taken for that of an earlier seat. */
export async function lockSeat(session: Session): Promise<number> {
  const [row] = await session.rows(
    seatRow,
    sql`
    WITH next AS (SELECT nextval('seats')::integer AS seat)
    SELECT seat, pg_advisory_lock(${SEAT_LOCKS}, seat) FROM next`,
  );
  return seatRow.parse(row).seat;
}

export async function enrol(session: Session, id: string, seat: number, { name, version }: MasterCard): Promise<void> {
  await session.run(sql`
    WITH earlier_runs AS (
      DELETE FROM masters WHERE name = ${name} AND id <> ${id} AND seat < ${seat} AND NOT ${IS_SEATED}
        AND id NOT IN (SELECT holder FROM parts WHERE outcome IS NULL AND holder IS NOT NULL)
    ), enrolled AS (
      INSERT INTO masters (id, name, version, seat) VALUES (${id}, ${name}, ${version}, ${seat})
      ON CONFLICT (id) DO UPDATE SET name = excluded.name, version = excluded.version, seat = excluded.seat,
        seated_at = now(), seen_at = now(), gone_at = NULL
    )
    SELECT pg_notify('brine_masters', '')`);
}

export async function leave(session: Session, seat: number): Promise<void> {
  await session.run(sql`
    WITH gone AS (UPDATE masters SET seen_at = now(), gone_at = now() WHERE seat = ${seat})
    SELECT pg_advisory_unlock_all(), pg_notify('brine_masters', '')`);
}

export async function look(session: Session, ownSeat: number): Promise<{ now: number; masters: MasterRecord[] }> {
  const rows = await session.rows(
    masterRow,
    sql`
    WITH seen AS (UPDATE masters SET seen_at = now() WHERE seat = ${ownSeat})
    SELECT id, name, version, seat, ${IS_SEATED} AS "isSeated", gone_at IS NOT NULL AS "isKnownGone",
      (extract(epoch FROM seen_at) * 1000)::bigint AS "seenAt", (extract(epoch FROM now()) * 1000)::bigint AS now
    FROM masters ORDER BY seat`,
  );
  const now = rows.find(({ seat }) => seat === ownSeat)?.now;
  if (now === undefined) throw new BrineError('this master has no record of its seat any more');
  const gone = rows.filter(({ isSeated, isKnownGone }) => !isSeated && !isKnownGone).map(({ seat }) => seat);
  for (const seat of gone)
    await session.run(sql`UPDATE masters SET gone_at = now() WHERE seat = ${seat} AND gone_at IS NULL`);
  const masters = rows.map(({ id, name, version, seat, isSeated, seenAt }) => ({
    ...{ id, name, version },
    seat: isSeated ? seat : undefined,
    seenAt: seat === ownSeat ? now : seenAt,
  }));
  return { now, masters };
}

/** A holder counts as gone from when a master first saw that. One that has no record was gone before this seat began. */
export function endOrphans(
  session: Session,
  ownSeat: number,
  { perhapsBegun, unsent }: Record<'perhapsBegun' | 'unsent', Ending>,
  patienceMs: number,
): Promise<number> {
  return session.run(sql`
    UPDATE parts SET (outcome, ending) = (
      SELECT CASE WHEN is_unsent THEN ${unsent.outcome} ELSE ${perhapsBegun.outcome}::text END,
        CASE WHEN is_unsent THEN ${encode(unsent)} ELSE ${encode(perhapsBegun)}::bytea END
      FROM (SELECT ${IS_UNSENT} AS is_unsent) AS verdict
    ) WHERE (jid, minion) IN (
      SELECT jid, minion FROM parts
      WHERE outcome IS NULL AND coalesce(holder, '') <> ALL (ARRAY(SELECT id FROM masters WHERE gone_at IS NULL))
        AND now() >= greatest(
          (SELECT gone_at FROM masters WHERE id = holder),
          (SELECT seated_at FROM masters WHERE seat = ${ownSeat})
        ) + interval '1 ms' * coalesce((SELECT patience_ms FROM jobs WHERE jobs.jid = parts.jid), ${Math.ceil(patienceMs)})
      FOR UPDATE SKIP LOCKED
    )`);
}

/** Removes what masters that have gone left behind. */
export async function sweep(session: Session): Promise<void> {
  // No timeout ends a backend that is halfway through a message to or from a frozen master.
  await session.run(sql`
    SELECT pg_terminate_backend(pid) FROM (
      SELECT pid FROM pg_stat_activity JOIN masters ON application_name = ${backendNameOf('')}::text || id
      WHERE usename = current_user AND seen_at < now() - interval '20 s'
        AND (gone_at IS NULL OR xact_start < now() - interval '20 s')
      OFFSET 0
    ) AS stuck`);
  await session.run(sql`
    WITH forgotten AS (DELETE FROM masters WHERE gone_at < now() - interval '1 day')
    DELETE FROM letters WHERE (recipient, serial) IN (
      SELECT recipient, serial FROM letters WHERE recipient <> ALL (ARRAY(${SEATS})) FOR UPDATE SKIP LOCKED
    )`);
}
