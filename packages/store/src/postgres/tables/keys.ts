import { KEY_STATES, type KeyRecord, type KeyState } from '@brine/core';
import * as z from 'zod/mini';
import { conflictOf, idsTouchedBy, spellingOf } from '../../key-edit';
import { nameColumn } from '../../name-column';
import type { KeyEdit } from '../../store';
import type { Reader } from '../connection';
import { lock } from '../locks';
import { byteas, countRow, onlyChecking, sql, texts, type Sql } from '../sql';
import type { Transaction, WriteKind } from '../write';

const keyRow = z.object({ id: nameColumn, publicKey: nameColumn, state: z.enum(KEY_STATES) });

/** What an edit comes to. */
interface Effect {
  readonly removed: KeyRecord[];
  readonly replaced: KeyRecord[];
  readonly added: KeyRecord[];
}

export function read(reader: Reader, ids?: readonly string[]): Promise<KeyRecord[]> {
  const wanted = ids ? sql`id = ANY (${byteas(ids)})` : sql`true`;
  return reader.rows(
    keyRow,
    sql`SELECT id, public_key AS "publicKey", state FROM keys WHERE ${wanted} ORDER BY id, state = 'denied'`,
  );
}

export async function count(reader: Reader, state: KeyState): Promise<number> {
  const [row] = await reader.rows(countRow, sql`SELECT count(*) FROM keys WHERE state = ${state}`);
  return row?.count ?? 0;
}

/** A key that passes this stays until the transaction ends, so that what is added for it cannot outlive it. */
export function isAccepted(id: Sql): Sql {
  return sql`EXISTS (SELECT FROM keys WHERE keys.id = ${id} AND ${onlyChecking(sql`state = 'accepted'`)} FOR SHARE)`;
}

export const edit: WriteKind<KeyEdit, void> = {
  minionsOf: idsTouchedBy,
  async apply(transaction, edits) {
    await transaction.run(lock('keys'));
    const present = byId(await read(transaction, edits.flatMap(idsTouchedBy)));
    const effects: Effect[] = [];
    const conflicts = edits.map((each) => {
      const keys = idsTouchedBy(each).flatMap((id) => present.get(id.toWellFormed()) ?? []);
      const conflict = conflictOf(each, keys);
      if (!conflict) effects.push(effectOf(each, keys));
      return conflict;
    });
    await bringAbout(transaction, effects);
    return conflicts;
  },
};

function byId(keys: readonly KeyRecord[]): Map<string, KeyRecord[]> {
  const groups = new Map<string, KeyRecord[]>();
  for (const key of keys) groups.set(key.id, [...(groups.get(key.id) ?? []), key]);
  return groups;
}

function effectOf({ remove = [], put = [] }: KeyEdit, present: readonly KeyRecord[]): Effect {
  const placeOf = ({ id, state }: KeyRecord) => `${String(state === 'denied')} ${id.toWellFormed()}`;
  const unwanted = new Set(remove.map(spellingOf));
  const added = new Map(put.map((key) => [placeOf(key), key]));
  const [removed, replaced]: [KeyRecord[], KeyRecord[]] = [[], []];
  for (const key of present) {
    const successor = added.get(placeOf(key));
    if (unwanted.has(spellingOf(key))) removed.push(key);
    else if (successor && spellingOf(successor) === spellingOf(key)) added.delete(placeOf(key));
    else if (successor) replaced.push(key);
  }
  return { removed, replaced, added: [...added.values()] };
}

async function bringAbout(transaction: Transaction, effects: readonly Effect[]): Promise<void> {
  const all = (part: keyof Effect) => effects.flatMap((effect) => effect[part]);
  const [removed, replaced, added] = [all('removed'), all('replaced'), all('added')];
  const gone = [...removed, ...replaced];
  if (gone.length > 0) await discard(transaction, gone);
  if (added.length > 0) await transaction.run(sql`INSERT INTO keys ${rowsOf(added)}`);
  const forgotten = removed.filter(({ state }) => state === 'accepted').map(({ id }) => id);
  if (forgotten.length > 0) await forget(transaction, forgotten);
  // Anyone who reaches the port can add the others, which must not fill the table of changes.
  const judged = [...replaced, ...added].filter(({ state }) => state === 'accepted' || state === 'rejected');
  transaction.announce(
    'keys',
    [...removed, ...judged].map(({ id }) => id),
  );
}

async function discard(transaction: Transaction, keys: readonly KeyRecord[]): Promise<void> {
  await transaction.run(sql`
    DELETE FROM keys WHERE id = ANY (${byteas(keys.map(({ id }) => id))})
      AND ${onlyChecking(sql`(id, public_key, state) IN (${rowsOf(keys)})`)}`);
}

/** It follows the removal of the keys as a statement of its own, and so sees what that had to wait for. */
async function forget(transaction: Transaction, minions: readonly string[]): Promise<void> {
  const ids = byteas(minions);
  await transaction.run(sql`
    WITH data AS (DELETE FROM minions WHERE id = ANY (${ids})),
         entries AS (DELETE FROM mine WHERE minion = ANY (${ids}))
    DELETE FROM presence WHERE minion = ANY (${ids})`);
  for (const kind of ['data', 'mine', 'presence'] as const) transaction.announce(kind, minions);
}

function rowsOf(keys: readonly KeyRecord[]): Sql {
  const [ids, publicKeys] = [keys.map(({ id }) => id), keys.map(({ publicKey }) => publicKey)];
  return sql`SELECT * FROM unnest(${byteas(ids)}, ${byteas(publicKeys)}, ${texts(keys.map(({ state }) => state))})`;
}
