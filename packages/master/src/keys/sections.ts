import { matchesGlob, type Dict, type KeyRecord, type KeyState, type Value } from '@brine/core';

/** Salt's names for the states, in the order of its JSON. */
export const KEY_SECTIONS: ReadonlyMap<KeyState, string> = new Map([
  ['accepted', 'minions'],
  ['pending', 'minions_pre'],
  ['rejected', 'minions_rejected'],
  ['denied', 'minions_denied'],
]);

export function idsOf(keys: readonly KeyRecord[]): string[] {
  return keys.map(({ id }) => id);
}

/** Keys in Salt's shape. Without `states`, an empty section is left out. */
export function keysBySection(
  keys: readonly KeyRecord[],
  show: (some: KeyRecord[]) => Value = idsOf,
  states = [...KEY_SECTIONS.keys()].filter((state) => keys.some((key) => key.state === state)),
): Dict {
  return new Map(
    states.map((state) => [KEY_SECTIONS.get(state) ?? state, show(keys.filter((key) => key.state === state))]),
  );
}

export function matchesKeyGlobs(globs: string, id: string): boolean {
  return id === globs || globs.split(',').some((glob) => matchesGlob(glob, id));
}
