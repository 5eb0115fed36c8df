import type { Reference } from '@brine/core';

/** The groups of a catalog while it is built. However many requisites name a set of states, it is stored once. */
export class Groups {
  readonly all: (readonly Reference[])[] = [];
  /** The groups whose members are pulled forward as listed. The states of any other keep their own order. */
  readonly listed = new Set<Reference>();

  /** One reference for all of `members`. */
  of(members: readonly Reference[]): Reference {
    const [only] = members;
    return only !== undefined && members.length === 1 ? only : ~(this.all.push(members) - 1);
  }

  listing(members: readonly Reference[]): Reference {
    const reference = this.of(members);
    if (members.length > 1) this.listed.add(reference);
    return reference;
  }
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
