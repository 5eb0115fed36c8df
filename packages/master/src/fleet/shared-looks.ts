import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Resting this many times as long as a look took keeps a fleet's requests to a fifth of the master's time. */
const REST_A_LOOK = 4;
const LONGEST_REST_MS = 250;

/**
 * Looks at the disk for many who ask, one look at a time. Requests share a look, but only one that begins after they
 * arrive, so an edit applies to the very next run.
 */
export class SharedLooks<Seen> {
  /** For each subject, the look that has been asked for and has not begun. */
  readonly #planned = new Map<string, Promise<Seen>>();
  #rested: Promise<unknown> = Promise.resolve();

  /** Those who name one subject must bring looks that are alike. */
  ask(subject: string, look: () => Promise<Seen>): Promise<Seen> {
    const planned = this.#planned.get(subject);
    if (planned) return planned;
    let start = 0;
    const seen = this.#rested.then(() => {
      this.#planned.delete(subject);
      start = performance.now();
      return look();
    });
    this.#planned.set(subject, seen);
    this.#rested = Promise.allSettled([seen]).then(() => {
      const restMs = Math.min((performance.now() - start) * REST_A_LOOK, LONGEST_REST_MS);
      return restMs < 1 ? nextTurn() : sleep(restMs);
    });
    return seen;
  }
}
