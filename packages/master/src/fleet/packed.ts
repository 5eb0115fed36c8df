import { decodeAs, dictSchema, encode, type Dict } from '@brine/core';

const MOST_LISTS = 16;
const LONGEST_LIST = 100_000;

/** A mapping that is kept for long, in a fifth of the memory and out of the garbage collector's way. */
export class PackedDict {
  readonly #bytes: Uint8Array;

  constructor(mapping: Dict) {
    // What `encode` gives is a slice, which would keep a whole buffer alive.
    this.#bytes = new Uint8Array(encode(mapping));
  }

  unpack(): Dict {
    return decodeAs(dictSchema, this.#bytes);
  }
}

/** Keeps one copy of each list that many minions send alike. */
export class SharedLists {
  readonly #lists = new Map<string, string[]>();

  share(list: string[]): string[] {
    const key = JSON.stringify(list);
    const shared = this.#lists.get(key) ?? list;
    if (shared === list && this.#lists.size >= MOST_LISTS) this.#lists.clear();
    if (key.length <= LONGEST_LIST) this.#lists.set(key, shared);
    return shared;
  }
}
