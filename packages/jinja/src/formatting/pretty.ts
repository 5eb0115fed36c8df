import { compare, compareText, isDict, isList, numericValue, repr, tuple, Tuple, typeName } from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { checkPrintedSize } from '../values/printing';
import { splitLines, textLength } from '../values/text';

const WIDTH = 80;

/** Python's `pprint.pformat`: keys sorted, and what does not fit on a line broken into one item a line. */
export function prettyPrint(value: Value): string {
  checkPrintedSize(value);
  const sorted = withSortedKeys(value);
  if (typeof sorted !== 'string') return layOut(sorted, 0, 0);
  const pieces = textLength(repr(sorted)) > WIDTH ? piecesOf(sorted, 1, 1) : [repr(sorted)];
  return pieces.length > 1 ? `(${pieces.join('\n ')})` : repr(sorted);
}

/** `column` is where the value starts, and `trailing` how much must fit after its end. */
function layOut(value: Value, column: number, trailing: number): string {
  const flat = repr(value);
  if (column + textLength(flat) + trailing <= WIDTH) return flat;
  if (typeof value === 'string') return piecesOf(value, column, trailing).join(`\n${' '.repeat(column)}`) || flat;
  if (!isDict(value) && !isList(value)) return flat;

  const closer = value instanceof Tuple && value.length === 1 ? ',)' : flat.slice(-1);
  const entries = isDict(value)
    ? Array.from(value, ([key, item]) => ({ label: `${repr(key)}: `, item }))
    : value.map((item) => ({ label: '', item }));
  const lines = entries.map(({ label, item }, index) => {
    const after = index === entries.length - 1 ? trailing + closer.length : 1;
    return label + layOut(item, column + 1 + textLength(label), after);
  });
  return flat.charAt(0) + lines.join(`,\n${' '.repeat(column + 1)}`) + closer;
}

/** A long string as several literals, cut at line ends and then between words. */
function piecesOf(text: string, column: number, trailing: number): string[] {
  const pieces: string[] = [];
  const lines = splitLines(text, true);
  lines.forEach((line, lineIndex) => {
    const words = line.split(/(?<=\s)(?=\S)/);
    let current = '';
    words.forEach((word, index) => {
      const isLast = lineIndex === lines.length - 1 && index === words.length - 1;
      if (current && column + textLength(repr(current + word)) + (isLast ? trailing : 0) > WIDTH) {
        pieces.push(repr(current));
        current = '';
      }
      current += word;
    });
    pieces.push(repr(current));
  });
  return pieces;
}

function withSortedKeys(value: Value): Value {
  if (isList(value)) return value instanceof Tuple ? tuple(value.map(withSortedKeys)) : value.map(withSortedKeys);
  if (!isDict(value)) return value;
  const sorted: Dict = new Map();
  for (const [key, item] of [...value].sort(([a], [b]) => compareKeys(a, b))) sorted.set(key, withSortedKeys(item));
  return sorted;
}

function compareKeys(left: Value, right: Value): number {
  const kindOf = (key: Value) => (numericValue(key) === undefined ? typeName(key) : 'int');
  return compareText(kindOf(left), kindOf(right)) || compare(left, right);
}
