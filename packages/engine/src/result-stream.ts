import { describeError, type Logger, type StateResult } from '@brine/core';
import type { RunOptions } from './options';

// Results may be 50 ms late, and a timer waits its turn behind the states that are planning.
const BATCH_MS = 40;

/** Hands results over in batches, one batch at a time. */
export class ResultStream {
  readonly #onResults: RunOptions['onResults'];
  readonly #log: Logger;
  #waiting: StateResult[] = [];
  #timer: NodeJS.Timeout | undefined;
  #delivered = Promise.resolve();

  constructor(onResults: RunOptions['onResults'], log: Logger) {
    this.#onResults = onResults;
    this.#log = log;
  }

  add(result: StateResult): void {
    this.#waiting.push(result);
    this.#timer ??= setTimeout(() => void this.flush(), BATCH_MS);
  }

  /** Resolves when every result so far has been taken. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return (this.#delivered = this.#delivered.then(() => this.#deliver()));
  }

  /** A lost batch must not leave the host half configured, and the run's report still holds its results. */
  async #deliver(): Promise<void> {
    const batch = this.#waiting;
    this.#waiting = [];
    try {
      if (batch.length > 0) await this.#onResults(batch);
    } catch (error) {
      this.#log.warn(`Could not pass on ${batch.length} state result(s): ${describeError(error)}`);
    }
  }
}
