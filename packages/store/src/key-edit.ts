import type { KeyRecord } from '@brine/core';
import { KeysChangedError, type KeyEdit } from './store';

export function idsTouchedBy({ remove = [], put = [] }: KeyEdit): string[] {
  return [...new Set([...remove, ...put].map(({ id }) => id))];
}

/** Equal for records that are stored alike. */
export function spellingOf({ id, publicKey, state }: KeyRecord): string {
  return JSON.stringify([id.toWellFormed(), publicKey, state]);
}

/** The error for an edit that was decided on other keys than `present`, those of the ids that it touches. */
export function conflictOf(edit: KeyEdit, present: readonly KeyRecord[]): KeysChangedError | undefined {
  if (!edit.seen) return undefined;
  const touched = new Set(idsTouchedBy(edit));
  const seen = edit.seen.filter(({ id }) => touched.has(id));
  const changed = missingFrom(present, seen) ?? missingFrom(seen, present);
  return changed && new KeysChangedError(`the keys of ${changed.id} have changed meanwhile`);
}

function missingFrom(keys: readonly KeyRecord[], wanted: readonly KeyRecord[]): KeyRecord | undefined {
  const spellings = new Set(keys.map(spellingOf));
  return wanted.find((key) => !spellings.has(spellingOf(key)));
}
