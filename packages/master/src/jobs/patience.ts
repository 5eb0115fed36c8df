import { performance } from 'node:perf_hooks';

/** How long a job that nobody waits for outlasts its minion's connection before it counts as lost. */
export const UNWATCHED_PATIENCE_MS = 60_000;

const SHORTEST_WAIT_MS = 1000;
/** A timer that is set for longer fires at once. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;
const SWAMPED_UTILISATION = 0.9;
const MOST_WAITS = 4;

/**
 * Calls `giveUp` after a while, unless the function that it gives is called first. A master that was swamped all that
 * while may not yet have read an answer that came in time, so it waits again.
 */
export function waitPatiently(milliseconds: number, giveUp: () => void): () => void {
  let since = performance.eventLoopUtilization();
  let waits = 0;
  const expire = (): void => {
    const wasSwamped = performance.eventLoopUtilization(since).utilization > SWAMPED_UTILISATION;
    since = performance.eventLoopUtilization();
    if (wasSwamped && ++waits < MOST_WAITS) timer.refresh();
    else giveUp();
  };
  const timer = setTimeout(expire, Math.min(Math.max(milliseconds, SHORTEST_WAIT_MS), LONGEST_WAIT_MS)).unref();
  return () => clearTimeout(timer);
}
