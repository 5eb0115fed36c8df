import {
  BrineError,
  compare,
  compareText,
  float,
  isBytes,
  isDict,
  isList,
  isTruthy,
  Tuple,
  type Value,
} from '@brine/core';
import { asInteger, asNumber, asString, checkItemCount, defined, iterate, LIMITS } from '@brine/jinja';
import type { Filters } from './arguments';

export const listFilters: Filters = {
  is_list: ['', isPlainList],
  is_iter: ['', (value) => isCollection(defined(value))],
  sequence: ['', (value) => (isList(value) || isDict(value) ? value : [value])],
  // Salt puts Python's own in place of Jinja's, which ignore case.
  min: ['', (value) => extreme(value, -1)],
  max: ['', (value) => extreme(value, 1)],
  avg: ['', average],
  flatten: [
    'levels? preserve_nulls?',
    (value, [levels = null, keepNulls = false]) =>
      flatten(value, levels === null ? Infinity : asInteger(levels), isTruthy(keepNulls)),
  ],
  sorted_ignorecase: [
    '',
    (value) => iterate(value).toSorted((a, b) => compareText(asString(a).toLowerCase(), asString(b).toLowerCase())),
  ],
  substring_in_list: [
    'list_to_search',
    (value, [list = null]) => iterate(list).some((item) => asString(item).includes(asString(value))),
  ],
  exactly_n_true: ['amount?', (value, [amount = 1]) => countTrue(value) === asInteger(amount)],
  exactly_one_true: ['', (value) => countTrue(value) === 1],
};

export function isPlainList(value: Value): boolean {
  return isList(value) && !(value instanceof Tuple);
}

function isCollection(value: Value): boolean {
  return isList(value) || isDict(value) || isBytes(value);
}

function countTrue(value: Value): number {
  return iterate(value).filter(isTruthy).length;
}

function itemsOfNonEmpty(value: Value): readonly Value[] {
  const items = iterate(value);
  if (items.length === 0) throw new BrineError('expected at least one item, but the sequence is empty');
  return items;
}

function extreme(value: Value, direction: 1 | -1): Value {
  return itemsOfNonEmpty(value).reduce((best, item) =>
    compare(defined(item), defined(best)) * direction > 0 ? item : best,
  );
}

function average(value: Value): Value {
  const items = isList(value) ? itemsOfNonEmpty(value) : [value];
  return float(items.reduce<number>((sum, item) => sum + Number(asNumber(item)), 0) / items.length);
}

function flatten(root: Value, levels: number, keepNulls: boolean): Value[] {
  const flat: Value[] = [];
  const visit = (collection: Value, depth: number): void => {
    if (depth > LIMITS.nesting) throw new BrineError('cannot flatten a list that holds itself, or is nested so deeply');
    for (const item of iterate(collection)) {
      if (!keepNulls && (item === null || item === 'None' || item === 'null')) continue;
      if (depth < levels && isCollection(defined(item))) visit(item, depth + 1);
      else checkItemCount(flat.push(item));
    }
  };
  visit(root, 0);
  return flat;
}
