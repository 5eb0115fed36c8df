import { equals, storedKey } from './compare';
import { deepCopy, isDict, isList, type Dict, type Value } from './value';

export interface MergeOptions {
  /** Whether a list gains the other's new items, where by default it is replaced. */
  readonly mergeLists?: boolean | undefined;
}

/** Merges `update` into `target` in place, mapping by mapping. What is taken from `update` is shared, not copied. */
export function mergeInto(target: Dict, update: Dict, options: MergeOptions = {}): Dict {
  for (const [written, incoming] of update) {
    const key = storedKey(target, written);
    target.set(key, mergedValue(target.get(key), incoming, options));
  }
  return target;
}

/** A merge that leaves both sides as they were. */
export function merged(base: Dict, update: Dict, options: MergeOptions = {}): Dict {
  return mergeInto(deepCopy(base), deepCopy(update), options);
}

function mergedValue(present: Value | undefined, incoming: Value, options: MergeOptions): Value {
  if (isDict(present) && isDict(incoming)) return mergeInto(present, incoming, options);
  if (!options.mergeLists || !isList(present) || !isList(incoming)) return incoming;
  return [...present, ...incoming.filter((item) => !present.some((other) => equals(item, other)))];
}
