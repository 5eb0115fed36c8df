import { isDict, isList, repr, str, type Value } from '@brine/core';
import { checkTextLength } from '../limits';

/** Python's `str()`, within the limit on text. */
export function toText(value: Value): string {
  if (typeof value === 'string') return value;
  checkPrintedSize(value);
  return str(value);
}

/** Python's `repr()`, within the limit on text. */
export function toRepr(value: Value): string {
  checkPrintedSize(value);
  return repr(value);
}

/** A few lists that each hold the one before it twice are small in memory, and endless in print. */
export function checkPrintedSize(value: Value): void {
  if (isList(value) || isDict(value)) checkTextLength(leastPrintedSize(value, new Map()));
}

function leastPrintedSize(value: Value, known: Map<Value, number>): number {
  if (typeof value === 'string') return value.length + 2;
  if (!isList(value) && !isDict(value)) return 1;
  let size = known.get(value);
  if (size !== undefined) return size;
  size = 2;
  known.set(value, size);
  for (const item of value.values()) size += leastPrintedSize(item, known) + 2;
  known.set(value, size);
  return size;
}
