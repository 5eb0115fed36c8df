import { BrineError, isTruthy, tuple, type Value } from '@brine/core';
import { asInteger, bindArguments, checkItemCount, iterate } from '@brine/jinja';
import type { Filters } from './arguments';

type Items = readonly Value[];

/** Python's `zip` and `itertools`. */
export const combinationFilters: Filters = {
  zip(value, others, kwargs) {
    const [strict = false] = bindArguments('zip', ['strict?'], [], kwargs);
    const columns = [value, ...others].map((column) => iterate(column));
    const lengths = columns.map((column) => column.length);
    if (isTruthy(strict) && new Set(lengths).size > 1) throw new BrineError('the lists to zip differ in length');
    return rows(columns, Math.min(...lengths), null);
  },
  zip_longest(value, others, kwargs) {
    const [filler = null] = bindArguments('zip_longest', ['fillvalue?'], [], kwargs);
    const columns = [value, ...others].map((column) => iterate(column));
    return rows(columns, Math.max(...columns.map((column) => column.length)), filler);
  },
  compress: [
    'selectors',
    (value, [selectors = null]) => {
      const chosen = iterate(selectors);
      return iterate(value).filter((_, index) => isTruthy(chosen[index] ?? false));
    },
  ],
  product(value, others, kwargs) {
    const [repeat = 1] = bindArguments('product', ['repeat?'], [], kwargs);
    const pools = [value, ...others].map((pool) => iterate(pool));
    return selections(pools, pools.length * asCount(repeat), () => true);
  },
  permutations: [
    'r?',
    (value, [length]) => {
      const items = iterate(value);
      const count = asCount(length ?? items.length);
      return count > items.length ? [] : selections([items], count, (index, taken) => !taken.includes(index));
    },
  ],
  combinations: [
    'r',
    (value, [length]) => {
      const [items, count] = [iterate(value), asCount(length)];
      const leavesEnough = (index: number, taken: readonly number[]) => items.length - index >= count - taken.length;
      return selections([items], count, (index, taken) => index > (taken.at(-1) ?? -1) && leavesEnough(index, taken));
    },
  ],
  combinations_with_replacement: [
    'r',
    (value, [length]) => selections([iterate(value)], asCount(length), (index, taken) => index >= (taken.at(-1) ?? 0)),
  ],
};

function asCount(value: Value | undefined): number {
  const count = asInteger(value);
  if (count < 0) throw new BrineError(`expected a count of 0 or more, not ${count}`);
  return count;
}

function rows(columns: readonly Items[], length: number, filler: Value): Value[] {
  return Array.from({ length }, (_, row) =>
    tuple(columns.map((column) => (row < column.length ? (column[row] ?? null) : filler))),
  );
}

/** Every tuple of `length` items, one from each of `pools` in turn, whose indexes `allows` accepts. */
function selections(
  pools: readonly Items[],
  length: number,
  allows: (index: number, taken: readonly number[]) => boolean,
): Value[] {
  const poolAt = (position: number): Items => pools[position % pools.length] ?? [];
  const found: Value[] = [];
  const taken: number[] = [];
  const extend = (): void => {
    if (taken.length === length) {
      checkItemCount(found.push(tuple(taken.map((index, position) => poolAt(position)[index] ?? null))) * length);
      return;
    }
    poolAt(taken.length).forEach((_, index) => {
      if (!allows(index, taken)) return;
      taken.push(index);
      extend();
      taken.pop();
    });
  };
  if (length === 0 || pools.every((pool) => pool.length > 0)) extend();
  return found;
}
