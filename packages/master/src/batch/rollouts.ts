import { describeError } from '@brine/core';
import type { Job } from '@brine/store';
import type { Rollout } from './rollout';

/** The batches that are under way. They live in memory alone, so that none goes on behind an operator's back. */
export class Rollouts {
  readonly #byJid = new Map<string, Rollout>();

  /** Aborting `signal` stops the batch, with the signal's reason. */
  start(rollout: Rollout, signal: AbortSignal | undefined): void {
    const { jid } = rollout.order.job;
    const stop = (): void => void rollout.stop(describeError(signal?.reason));
    this.#byJid.set(jid, rollout);
    signal?.addEventListener('abort', stop);
    void rollout.finished.then(() => {
      this.#byJid.delete(jid);
      signal?.removeEventListener('abort', stop);
    });
    if (signal?.aborted) stop();
    rollout.start();
  }

  get jobs(): Job[] {
    return [...this.#byJid.values()].map(({ order }) => order.job);
  }

  /** Gives the minions that are held back, or undefined if the job is no batch that is under way. */
  async stop(jid: string, reason: string): Promise<string[] | undefined> {
    return this.#byJid.get(jid)?.stop(reason);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byJid.values()].map((rollout) => rollout.stop('the master stopped')));
  }
}
