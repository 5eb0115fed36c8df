import type { TreeSettings } from '@brine/config';
import { deepCopy, mergeInto, storedKey, type Dict } from '@brine/core';

/** Merges a copy of `update` into `target`, by the strategy in the settings. */
export function mergePillar(target: Dict, update: Dict, settings: TreeSettings): Dict {
  const copy = deepCopy(update);
  if (settings.pillar_source_merging_strategy !== 'overwrite') {
    return mergeInto(target, copy, { mergeLists: settings.pillar_merge_lists });
  }
  for (const [key, value] of copy) target.set(storedKey(target, key), value);
  return target;
}

/** A private copy of `pillar` under the `pillar=` argument. As in Salt, the argument's keys come first, and win. */
export function overridden(pillar: Dict, override: Dict | undefined, settings: TreeSettings): Dict {
  if (!override) return deepCopy(pillar);
  return mergePillar(mergePillar(deepCopy(override), pillar, settings), override, settings);
}
