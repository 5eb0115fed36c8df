import { describeError, jidAt, type Logger } from '@brine/core';
import type { Store } from '@brine/store';

const EVERY_MS = 60_000;
const JOBS_A_COMMIT = 50;

/** Removes jobs older than `keepSeconds` in the background, a few at a time. Gives the function that stops it. */
export function startPruning(store: Store, keepSeconds: number, log: Logger): () => void {
  let isStopped = keepSeconds === 0;
  const prune = async (): Promise<void> => {
    const before = jidAt(Math.max(Date.now() - keepSeconds * 1000, 0));
    try {
      while (!isStopped && (await store.pruneJobs(before, JOBS_A_COMMIT)) === JOBS_A_COMMIT);
    } catch (error) {
      log.error(`cannot remove old jobs: ${describeError(error)}`);
    }
  };
  const timer = setInterval(() => void prune(), EVERY_MS).unref();
  void prune();
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}
