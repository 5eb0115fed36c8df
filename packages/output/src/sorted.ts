import { compare, compareText, numericValue, str, type Dict, type Value } from '@brine/core';

/** A mapping's entries by key: as numbers if all keys are numbers, and otherwise as text. */
export function sortedEntries(mapping: Dict): [Value, Value][] {
  const entries = [...mapping];
  if (entries.every(([key]) => numericValue(key) !== undefined)) return entries.sort(([a], [b]) => compare(a, b));
  return entries.sort(([a], [b]) => compareText(str(a), str(b)));
}
