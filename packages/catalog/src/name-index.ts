import { compileGlob, isGlob } from '@brine/core';
import { addTo } from './groups';

const FRAGMENT_LENGTH = 4;

// Indexing the fragments costs about as much as this many scans, and most runs have fewer globs.
const SCANS_BEFORE_INDEXING = 16;

/** Marks the two ends of a name, so that a glob's start and end narrow the search like any other part. */
const EDGE = '\0';

/** Items by name, exact or glob. Among many globs, each is tried only on the names that hold its rarest fragment. */
export class NameIndex<Item> {
  readonly #items = new Map<string, Item[]>();
  #namesByFragment: Map<string, string[]> | undefined;
  #scans = 0;

  constructor(entries: Iterable<readonly [string, Item]>) {
    for (const [name, item] of entries) addTo(this.#items, name, item);
  }

  names(): Iterable<string> {
    return this.#items.keys();
  }

  exactly(name: string): readonly Item[] {
    return this.#items.get(name) ?? [];
  }

  /** A name that only looks like a glob, such as the command `test -e [a]`, also matches itself. */
  matching(pattern: string): readonly Item[] {
    if (!isGlob(pattern)) return this.exactly(pattern);
    const matches = compileGlob(pattern);
    return (this.#candidates(pattern) ?? [...this.names()])
      .filter((name) => name === pattern || matches(name))
      .flatMap((name) => this.exactly(name));
  }

  #candidates(glob: string): readonly string[] | undefined {
    if (this.#scans++ < SCANS_BEFORE_INDEXING) return undefined;
    const index = (this.#namesByFragment ??= indexFragments(this.names()));
    const literals = (EDGE + glob + EDGE).split(/[*?]|\[.*\]/s);
    const holders = literals.flatMap(fragmentsOf).map((fragment) => index.get(fragment) ?? []);
    return holders.sort((a, b) => a.length - b.length)[0];
  }
}

function indexFragments(names: Iterable<string>): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const name of names) {
    for (const fragment of new Set(fragmentsOf(EDGE + name + EDGE))) addTo(index, fragment, name);
  }
  return index;
}

function fragmentsOf(text: string): string[] {
  const fragments: string[] = [];
  for (let end = FRAGMENT_LENGTH; end <= text.length; end++) fragments.push(text.slice(end - FRAGMENT_LENGTH, end));
  return fragments;
}
