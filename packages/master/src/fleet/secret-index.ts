import { leavesOf, PieceFinder, type Value } from '@brine/core';

const MARK_LENGTH = 16;
/** With this many more than it began with, it starts again from the secrets that are still known. */
const MOST_ADDED = 100_000;

/**
 * Finds which of a whole fleet's secrets a value may hold, in one pass over it. Each is known by a short mark from its
 * middle, since keys begin and end alike. Only those that are found need the costly search for all their forms.
 */
export class SecretIndex {
  #built: { finder: PieceFinder; byMark: Map<string, Set<string>>; room: number } | undefined;

  /** `all` is asked when the index is first needed. */
  constructor(private readonly all: () => string[]) {}

  add(secrets: readonly string[]): void {
    const built = this.#built;
    if (!built) return;
    for (const secret of secrets) {
      const mark = markOf(secret.trim());
      const namesakes = built.byMark.get(mark) ?? new Set();
      if (namesakes.has(secret)) continue;
      built.byMark.set(mark, namesakes.add(secret));
      built.finder.add(mark);
      built.room--;
    }
    if (built.room < 0) this.#built = undefined;
  }

  within(value: Value): string[] {
    const { finder, byMark } = this.#built ?? this.#build();
    if (byMark.size === 0) return [];
    const marks = new Set<string>();
    for (const leaf of leavesOf(value, { withKeys: true })) {
      // A very short secret counts only as a whole value.
      if (byMark.has(leaf.trim())) marks.add(leaf.trim());
      for (const [start, end] of finder.find(leaf)) marks.add(leaf.slice(start, end));
    }
    return [...marks].flatMap((mark) => [...(byMark.get(mark) ?? [])]);
  }

  #build() {
    const all = this.all();
    const built = { finder: new PieceFinder(), byMark: new Map<string, Set<string>>(), room: all.length + MOST_ADDED };
    this.#built = built;
    this.add(all);
    return built;
  }
}

/** It lies within one line, so that the secret is also found where it was indented or quoted. */
function markOf(secret: string): string {
  const lines = secret.split('\n').map((line) => line.trim());
  const long = lines.filter((line) => line.length >= MARK_LENGTH);
  const line = long[long.length >> 1] ?? lines.reduce((best, each) => (each.length > best.length ? each : best));
  const start = Math.max(line.length - MARK_LENGTH, 0) >> 1;
  return line.slice(start, start + MARK_LENGTH);
}
