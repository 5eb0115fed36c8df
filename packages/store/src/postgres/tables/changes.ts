import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import { LONGEST_ABSENCE_MS, type FleetChanges } from '../../shared-store';
import type { Reader, Session } from '../connection';
import { lock } from '../locks';
import { byteas, sql, texts } from '../sql';
import { CHANGE_KINDS, type ChangeKind } from '../write';
import * as keys from './keys';
import * as mine from './mine';
import * as minions from './minions';
import * as presence from './presence';

export interface Change {
  readonly kind: ChangeKind;
  readonly minion: string;
}

const CHANGES_A_PAGE = 1000;
const CHANGES_A_SWEEP = 100_000;

const changeRow = z.object({ kind: z.enum(CHANGE_KINDS), minion: nameColumn, serial: z.int() });

/** The last step before a commit. The lock lasts until that shows, so serials appear in their order. */
export async function recordChanges(session: Session, changes: readonly Change[]): Promise<void> {
  await session.run(lock('changes'));
  const [kinds, ids] = [changes.map(({ kind }) => kind), changes.map(({ minion }) => minion)];
  await session.run(sql`
    WITH recorded AS (
      INSERT INTO changes (kind, minion)
      SELECT kind, minion FROM unnest(${texts(kinds)}, ${byteas(ids)}) WITH ORDINALITY AS given (kind, minion, place)
      GROUP BY kind, minion ORDER BY min(place)
      ON CONFLICT (kind, minion) DO UPDATE SET serial = excluded.serial, changed_at = now()
    )
    SELECT pg_notify('brine_changes', '')`);
}

/** For a store that has just been filled, and has no master yet. */
export async function announceFleet(session: Session): Promise<void> {
  await session.run(sql`
    INSERT INTO changes (kind, minion)
    SELECT 'keys', id FROM keys WHERE state IN ('accepted', 'rejected')
    UNION ALL SELECT 'data', id FROM minions
    UNION ALL SELECT DISTINCT 'mine', minion FROM mine
    ON CONFLICT (kind, minion) DO UPDATE SET serial = excluded.serial, changed_at = now()`);
}

/** Removes the news of deleted minions that no master can still need. It would pile up in a fleet whose ids come and go. */
export async function sweepChanges(session: Session): Promise<void> {
  await session.run(sql`
    DELETE FROM changes WHERE serial = ANY (ARRAY(
      SELECT serial FROM changes
      WHERE changed_at < now() - interval '1 ms' * ${2 * LONGEST_ABSENCE_MS} AND NOT EXISTS (SELECT FROM keys WHERE id = minion)
      LIMIT ${CHANGES_A_SWEEP} FOR UPDATE SKIP LOCKED
    ))`);
}

export async function changesAfter(reader: Reader, serial: number): Promise<FleetChanges> {
  const page = await reader.rows(
    changeRow,
    sql`
    SELECT kind, minion, serial FROM changes WHERE serial > ${serial} ORDER BY serial LIMIT ${CHANGES_A_PAGE}`,
  );
  const isComplete = page.length < CHANGES_A_PAGE;
  // A minion's key may have changed on a later page than its data, which must not come without it.
  const changed = (kind: ChangeKind) =>
    page.filter((change) => change.kind === kind || (kind === 'keys' && !isComplete)).map(({ minion }) => minion);
  const stateOf = async <Row>(
    kind: ChangeKind,
    read: (reader: Reader, ids: string[]) => Promise<Row[]>,
    minionOf: (row: Row) => string,
  ) => {
    const byMinion = new Map<string, Row[]>(changed(kind).map((minion) => [minion, []]));
    if (byMinion.size === 0) return byMinion;
    for (const row of await read(reader, [...byMinion.keys()])) byMinion.get(minionOf(row))?.push(row);
    return byMinion;
  };
  const [keysById, data, entries, presences] = await Promise.all([
    stateOf('keys', keys.read, ({ id }) => id),
    stateOf('data', minions.read, ({ id }) => id),
    stateOf('mine', mine.read, ({ minion }) => minion),
    stateOf('presence', presence.read, ({ minion }) => minion),
  ]);
  return {
    serial: page.at(-1)?.serial ?? serial,
    isComplete,
    keys: keysById,
    data: firstOfEach(data),
    mine: entries,
    presence: firstOfEach(presences),
  };
}

function firstOfEach<Row>(byMinion: ReadonlyMap<string, Row[]>): Map<string, Row | undefined> {
  return new Map([...byMinion].map(([minion, [row]]) => [minion, row]));
}
