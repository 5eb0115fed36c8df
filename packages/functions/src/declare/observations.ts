/**
 * What states have found out about their host, kept so that a thousand of them need ask only once. The engine forgets
 * it all whenever the host may have changed.
 */
export class Observations {
  readonly #kept = new Map<unknown, object>();

  /** The one instance of `Observer`, a class that remembers its own answers. */
  of<T extends object>(Observer: new () => T): T {
    const kept = this.#kept.get(Observer);
    if (kept instanceof Observer) return kept;
    const made = new Observer();
    this.#kept.set(Observer, made);
    return made;
  }

  forget(): void {
    this.#kept.clear();
  }
}
