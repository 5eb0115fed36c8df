import { deepCopy, mergeInto, storedKey, type Dict, type MergeOptions } from '@brine/core';

export const MERGE_STRATEGIES = ['smart', 'recurse', 'overwrite', 'aggregate', 'none', 'list'] as const;

export type MergeStrategy = (typeof MERGE_STRATEGIES)[number];

export interface StrategyOptions extends MergeOptions {
  readonly strategy: MergeStrategy;
}

/** Salt's merge strategies. Neither side is changed, and the result shares what it takes from `update`. */
export function mergeByStrategy(base: Dict, update: Dict, { strategy, mergeLists }: StrategyOptions): Dict {
  switch (strategy) {
    case 'smart':
    case 'recurse':
      return mergeInto(deepCopy(base), update, { mergeLists });
    case 'none':
      return mergeInto(deepCopy(base), update);
    // `aggregate` goes deeper only into what the yamlex renderer has tagged, and Brine has no such renderer.
    case 'aggregate':
    case 'overwrite':
      return assignInto(deepCopy(base), update);
    case 'list':
      return pairUp(base, update);
  }
}

/** Python's `dict.update`. */
export function assignInto(target: Dict, update: Dict): Dict {
  for (const [key, value] of update) target.set(storedKey(target, key), value);
  return target;
}

function pairUp(base: Dict, update: Dict): Dict {
  const paired: Dict = new Map();
  for (const [key, value] of base) {
    const other = update.get(storedKey(update, key));
    paired.set(key, other === undefined ? value : [value, other]);
  }
  return paired;
}
