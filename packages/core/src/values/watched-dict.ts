import type { Dict, Value } from './value';

export interface Watcher {
  onKey(key: string): void;
  /** Something was learnt that no one key decides, such as the size or the order of the keys. */
  onWhole(): void;
  onChange(): void;
}

/** A mapping that tells its watcher about each use, just before it. What it holds is not watched. */
export class WatchedDict extends Map<Value, Value> {
  readonly #watcher: Watcher;

  /** Whoever watches `entries` also watches this copy. */
  constructor(entries: Dict, watcher: Watcher) {
    super();
    for (const [key, value] of unwatched(entries)) super.set(key, value);
    this.#watcher = entries instanceof WatchedDict ? both(entries.#watcher, watcher) : watcher;
  }

  override get(key: Value): Value | undefined {
    this.#noteKey(key);
    return super.get(key);
  }

  override has(key: Value): boolean {
    this.#noteKey(key);
    return super.has(key);
  }

  override get size(): number {
    this.#watcher.onWhole();
    return super.size;
  }

  override keys(): MapIterator<Value> {
    this.#watcher.onWhole();
    return super.keys();
  }

  override values(): MapIterator<Value> {
    this.#watcher.onWhole();
    return super.values();
  }

  override entries(): MapIterator<[Value, Value]> {
    this.#watcher.onWhole();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[Value, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Value, mapping: Dict) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  override set(key: Value, value: Value): this {
    this.#watcher.onChange();
    return super.set(key, value);
  }

  override delete(key: Value): boolean {
    this.#watcher.onChange();
    return super.delete(key);
  }

  override clear(): void {
    this.#watcher.onChange();
    super.clear();
  }

  /** An ordinary mapping with the entries as they are now. */
  unwatched(): Dict {
    return new Map(super.entries());
  }

  #noteKey(key: Value): void {
    if (typeof key === 'string') this.#watcher.onKey(key);
    else this.#watcher.onWhole();
  }
}

/** What a mapping holds, for a reader that is not to count as a use of it. */
export function unwatched(mapping: Dict): Dict {
  return mapping instanceof WatchedDict ? mapping.unwatched() : mapping;
}

function both(first: Watcher, second: Watcher): Watcher {
  return {
    onKey: (key) => [first, second].forEach((each) => each.onKey(key)),
    onWhole: () => [first, second].forEach((each) => each.onWhole()),
    onChange: () => [first, second].forEach((each) => each.onChange()),
  };
}
