/**
 * What states have found out about their host, kept so that a thousand of them need ask only once. The engine forgets
 * it all whenever the host may have changed.
 */
export class Observations {
  readonly #kept = new Map<unknown, object>();
  readonly #lasting = new Map<unknown, object>();

  /** The one instance of `Observer`, a class that remembers its own answers. */
  of<T extends object>(Observer: new () => T): T {
    return instanceIn(this.#kept, Observer);
  }

  /** As `of`, for what no change to the host can undo, such as that something has been done in this run. */
  lasting<T extends object>(Observer: new () => T): T {
    return instanceIn(this.#lasting, Observer);
  }

  forget(): void {
    this.#kept.clear();
  }
}

function instanceIn<T extends object>(instances: Map<unknown, object>, Observer: new () => T): T {
  const kept = instances.get(Observer);
  if (kept instanceof Observer) return kept;
  const made = new Observer();
  instances.set(Observer, made);
  return made;
}
