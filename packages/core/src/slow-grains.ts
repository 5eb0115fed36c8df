import type { Awaitable } from './awaitable';
import type { MinionFacts } from './calls';
import { str } from './values/print';
import { isList, type Dict } from './values/value';
import { WatchedDict } from './values/watched-dict';

/** The key of `opts` that lists the grains whose values only stand in until something asks for them. */
export const SLOW_GRAINS = '__slow_grains';

/** Looks up some slow grains, and gives all that have been looked up so far. */
export type GrainLookUp = (names: readonly string[]) => Awaitable<Dict>;

export function slowGrainsOf({ opts }: Pick<MinionFacts, 'opts'>): string[] {
  const names = opts.get(SLOW_GRAINS);
  return isList(names) ? names.map(str) : [];
}

/** A copy of `grains` that calls `onAsked` just before any of those in `slow` is read. */
export function watchingSlow(grains: Dict, slow: readonly string[], onAsked: (names: readonly string[]) => void): Dict {
  if (slow.length === 0) return grains;
  return new WatchedDict(grains, {
    onKey(key) {
      if (slow.includes(key)) onAsked([key]);
    },
    onWhole: () => onAsked(slow),
    onChange: () => undefined,
  });
}
