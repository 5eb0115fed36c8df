import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import type { StoredMineEdit, StoredMineEntry } from '../../store';
import type { Reader } from '../connection';
import { byteas, minionRow, onlyChecking, sql } from '../sql';
import type { Transaction, WriteKind } from '../write';
import { isAccepted } from './keys';

type Edit = StoredMineEdit & { readonly minion: string };

const entryRow = z.object({ minion: nameColumn, name: nameColumn, sealed: bytesSchema });

export function read(reader: Reader, minions?: readonly string[]): Promise<StoredMineEntry[]> {
  const wanted = minions ? sql`minion = ANY (${byteas(minions)})` : sql`true`;
  return reader.rows(entryRow, sql`SELECT minion, name, sealed FROM mine WHERE ${wanted}`);
}

export const edit: WriteKind<Edit, void> = {
  minionsOf: ({ minion }) => [minion],
  bytesOf: ({ put }) => [...put.values()].reduce((sum, sealed) => sum + sealed.length, 0),
  async apply(transaction, edits) {
    const changed = [...(await put(transaction, edits)), ...(await remove(transaction, edits))];
    transaction.announce(
      'mine',
      changed.map(({ minion }) => minion),
    );
  },
};

async function put(transaction: Transaction, edits: readonly Edit[]) {
  const entries = edits.flatMap(({ minion, put }) => {
    // Names that differ only in a lone surrogate are stored as one, and a statement may write a row only once.
    const distinct = new Map([...put].map(([name, sealed]) => [name.toWellFormed(), sealed]));
    return [...distinct].map(([name, sealed]) => ({ minion, name, sealed }));
  });
  if (entries.length === 0) return [];
  const column = (field: keyof StoredMineEntry) => byteas(entries.map((entry) => entry[field]));
  return transaction.rows(
    minionRow,
    sql`
    INSERT INTO mine (minion, name, sealed)
    SELECT * FROM unnest(${column('minion')}, ${column('name')}, ${column('sealed')}) AS given (minion)
    WHERE ${isAccepted(sql`given.minion`)}
    ON CONFLICT (minion, sha256(name)) DO UPDATE SET sealed = excluded.sealed
    RETURNING minion`,
  );
}

async function remove(transaction: Transaction, edits: readonly Edit[]) {
  const minions = edits.flatMap(({ minion, remove }) => remove.map(() => minion));
  if (minions.length === 0) return [];
  const names = edits.flatMap(({ remove }) => remove);
  return transaction.rows(
    minionRow,
    sql`
    DELETE FROM mine WHERE minion = ANY (${byteas(minions)})
      AND ${onlyChecking(sql`(minion, name) IN (SELECT * FROM unnest(${byteas(minions)}, ${byteas(names)}))`)}
    RETURNING minion`,
  );
}
