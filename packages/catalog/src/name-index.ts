import { compileGlob, isGlob } from '@brine/core';
import { itemAt } from './graph';
import { addTo } from './groups';

/** Items by name, exact or glob. A glob is tried only on the names that share its literal start or end. */
export class NameIndex<Item> {
  readonly #items = new Map<string, Item[]>();
  #sorted: string[] | undefined;
  #sortedBackwards: string[] | undefined;

  add(name: string, item: Item): void {
    addTo(this.#items, name, item);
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
    return this.#candidates(pattern).flatMap((name) => (name === pattern || matches(name) ? this.exactly(name) : []));
  }

  #candidates(glob: string): string[] {
    const literals = glob.split(/[*?[\]]/);
    const [start = '', end = ''] = [literals[0], literals.at(-1)];
    const sorted = (this.#sorted ??= [...this.names()].sort());
    const byStart = rangeStarting(sorted, start);
    if (end === '') return sorted.slice(byStart.from, byStart.to);
    const backwards = (this.#sortedBackwards ??= sorted.map(reversed).sort());
    const byEnd = rangeStarting(backwards, reversed(end));
    return byEnd.to - byEnd.from < byStart.to - byStart.from
      ? backwards.slice(byEnd.from, byEnd.to).map(reversed)
      : sorted.slice(byStart.from, byStart.to);
  }
}

function reversed(text: string): string {
  return text.split('').reverse().join('');
}

function rangeStarting(sorted: readonly string[], start: string): { from: number; to: number } {
  return {
    from: countLeading(sorted, (name) => name < start),
    to: countLeading(sorted, (name) => name < start || name.startsWith(start)),
  };
}

function countLeading(sorted: readonly string[], holds: (name: string) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(itemAt(sorted, middle))) low = middle + 1;
    else high = middle;
  }
  return low;
}
