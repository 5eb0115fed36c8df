import { compare, equals, type Value } from '@brine/core';
import { contains } from './iteration';
import { Markup } from './markup';
import { defined, Undefined } from './undefined';

export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export const COMPARISONS: Readonly<Record<ComparisonOperator, (left: Value, right: Value) => boolean>> = {
  '==': isEqual,
  '!=': (left, right) => !isEqual(left, right),
  '<': (left, right) => order(left, right) < 0,
  '<=': (left, right) => order(left, right) <= 0,
  '>': (left, right) => order(left, right) > 0,
  '>=': (left, right) => order(left, right) >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
};

function isEqual(left: Value, right: Value): boolean {
  return right instanceof Undefined && !(left instanceof Undefined) ? right.equals(left) : equals(left, right);
}

export function order(left: Value, right: Value): number {
  return compare(orderable(left), orderable(right));
}

function orderable(value: Value): Value {
  return value instanceof Markup ? value.text : defined(value);
}

/** Python's `sorted`: stable, also in reverse. */
export function sortedBy(items: readonly Value[], keyOf: (item: Value) => Value, reverse: boolean): Value[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  keyed.sort(reverse ? (a, b) => order(b.key, a.key) : (a, b) => order(a.key, b.key));
  return keyed.map(({ item }) => item);
}
