import type { Dict } from '@brine/core';

/** `read` gives the payload. `cause` is the job that brought the event about, where its tag does not tell. */
export type EventListener = (tag: string, read: () => Dict, cause?: string) => void;

/** Tells whoever listens what happens on the master. An event that nobody reads costs nothing and is not kept. */
export class EventBus {
  readonly #listeners = new Set<EventListener>();

  /** Gives the function that stops the listening. */
  listen(listener: EventListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  fire(tag: string, describe: () => Dict, cause?: string): void {
    if (this.#listeners.size === 0) return;
    let data: Dict | undefined;
    const read = (): Dict => (data ??= new Map(describe()).set('_stamp', new Date().toISOString().replace('Z', '000')));
    for (const listener of this.#listeners) listener(tag, read, cause);
  }
}
