import { equals, numericValue, type Value } from '@brine/core';
import { asString, defined, iterate } from '@brine/jinja';
import type { Filters } from './arguments';

/** Where Salt gives a set, in an order that changes from run to run, these give a list in first-seen order. */
export const setFilters: Filters = {
  unique: ['', (value) => unique(iterate(value))],
  union: ['lst2', (value, [other = null]) => unique([...iterate(value), ...iterate(other)])],
  intersect: [
    'lst2',
    (value, [other = null]) => {
      const others = membersOf(other);
      return unique(iterate(value).filter((item) => others.has(item)));
    },
  ],
  difference: ['lst2', (value, [other = null]) => unique(without(value, other))],
  symmetric_difference: [
    'lst2',
    (value, [other = null]) => unique([...without(value, other), ...without(other, value)]),
  ],
  compare_lists: [
    'new',
    (value, [other = null]) => {
      const changes = Object.entries({ new: without(other, value), old: without(value, other) });
      return new Map(changes.filter(([, items]) => items.length > 0));
    },
  ],
};

/** A set by Python's equality. Scalars are found at once, so long lists of names cost no more than they should. */
class Members {
  private readonly scalars = new Set<Value>();
  private readonly others: Value[] = [];

  constructor(items: readonly Value[] = []) {
    for (const item of items) this.add(item);
  }

  has(item: Value): boolean {
    const scalar = scalarOf(item);
    return scalar === undefined ? this.others.some((other) => equals(other, item)) : this.scalars.has(scalar);
  }

  add(item: Value): void {
    const scalar = scalarOf(item);
    if (scalar === undefined) this.others.push(item);
    else this.scalars.add(scalar);
  }
}

function scalarOf(item: Value): Value | undefined {
  return typeof item === 'string' || item === null ? item : numericValue(defined(item));
}

function unique(items: readonly Value[]): Value[] {
  const seen = new Members();
  return items.filter((item) => {
    if (seen.has(item)) return false;
    seen.add(item);
    return true;
  });
}

/** Python's `in`, which looks for a substring in text. So `names | difference('root')` does what it seems to. */
function membersOf(container: Value): Pick<Members, 'has'> {
  return typeof container === 'string'
    ? { has: (item) => container.includes(asString(item)) }
    : new Members(iterate(container));
}

function without(items: Value, unwanted: Value): Value[] {
  const members = membersOf(unwanted);
  return iterate(items).filter((item) => !members.has(item));
}
