import { stampNow, type Dict } from '@brine/core';
import type { Job } from '@brine/store';

/** What an event is about, which decides who may see it. One with no subject is only for those who may see all. */
export type EventSubject =
  | { readonly kind: 'job'; readonly job: Pick<Job, 'calls' | 'user' | 'notes'>; readonly minions: readonly string[] }
  /** That a minion has started or changed, or else an event that it sent. */
  | { readonly kind: 'presence' | 'sent'; readonly minion: string }
  | { readonly kind: 'keys' };

/** `read` gives the payload. `cause` is the job that brought the event about, where its tag does not tell. */
export type EventListener = (tag: string, read: () => Dict, cause?: string, subject?: EventSubject) => void;

/** Tells whoever listens what happens on the master. An event that nobody reads costs nothing and is not kept. */
export class EventBus {
  readonly #listeners = new Set<EventListener>();
  /** Those of them who also hear what happens on other masters. */
  readonly #audience = new Set<EventListener>();
  #onAudience: (isThere: boolean) => void = () => undefined;

  get hasAudience(): boolean {
    return this.#audience.size > 0;
  }

  /** Gives the function that stops the listening. */
  listen(listener: EventListener): () => void {
    const stop = this.listenToOwn(listener);
    if (this.#audience.add(listener).size === 1) this.#onAudience(true);
    return () => {
      stop();
      if (this.#audience.delete(listener) && !this.hasAudience) this.#onAudience(false);
    };
  }

  /** As `listen`, without the events of other masters. So each event of a cluster is heard on one master only. */
  listenToOwn(listener: EventListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  onAudience(hear: (isThere: boolean) => void): void {
    this.#onAudience = hear;
  }

  /** Passes on an event that another master has fired. */
  repeat(tag: string, data: Dict, subject: EventSubject | undefined): void {
    for (const listener of this.#audience) listener(tag, () => data, undefined, subject);
  }

  fire(tag: string, describe: () => Dict, cause?: string, subject?: EventSubject): void {
    if (this.#listeners.size === 0) return;
    let data: Dict | undefined;
    const read = (): Dict => (data ??= new Map(describe()).set('_stamp', stampNow()));
    for (const listener of this.#listeners) listener(tag, read, cause, subject);
  }
}
