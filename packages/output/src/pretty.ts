import { isDict, isList, repr, type Value } from '@brine/core';
import { sortedEntries } from './sorted';

const WIDTH = 80;

/**
 * A Python literal with sorted keys, where a collection that does not fit its line gets a line for each entry.
 * `column` is where the value starts, and `trailing` how many characters will follow it on its last line.
 */
export function prettyLiteral(value: Value, column = 0, trailing = 0): string {
  const flat = flatLiteral(value);
  if (column + flat.length + trailing <= WIDTH || !(isDict(value) || isList(value))) return flat;
  const entries = labelledEntries(value);
  const lines = entries.map(([label, item], index) => {
    const following = index === entries.length - 1 ? trailing + 1 : 1;
    return label + prettyLiteral(item, column + 1 + label.length, following);
  });
  return enclose(value, lines.join(`,\n${' '.repeat(column + 1)}`));
}

function flatLiteral(value: Value): string {
  if (!isDict(value) && !isList(value)) return repr(value);
  return enclose(
    value,
    labelledEntries(value)
      .map(([label, item]) => label + flatLiteral(item))
      .join(', '),
  );
}

function labelledEntries(collection: Value[] | Map<Value, Value>): [string, Value][] {
  if (isList(collection)) return collection.map((item) => ['', item]);
  return sortedEntries(collection).map(([key, item]) => [`${repr(key)}: `, item]);
}

function enclose(collection: Value, body: string): string {
  return isDict(collection) ? `{${body}}` : `[${body}]`;
}
