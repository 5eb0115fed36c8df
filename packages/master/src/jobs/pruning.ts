import type { MasterSettings } from '@brine/config';
import { describeError, jidAt, type Logger } from '@brine/core';
import type { Store } from '@brine/store';

const EVERY_MS = 10_000;

type Retention = Pick<MasterSettings, 'keep_jobs_seconds' | 'keep_jobs_megabytes'>;

/** Removes the jobs that are too old, and the oldest while the store is too large. Gives the function that stops it. */
export function startPruning(store: Store, retention: Retention, now: () => number, log: Logger): () => void {
  const { keep_jobs_seconds: seconds, keep_jobs_megabytes: megabytes } = retention;
  const stopping = new AbortController();
  const pruneSome = async (before?: string): Promise<boolean> =>
    !stopping.signal.aborted && (await store.pruneJobs({ before, now: now() })) > 0;
  const isTooLarge = async (): Promise<boolean> =>
    !stopping.signal.aborted && megabytes > 0 && (await store.usedBytes()) > megabytes * 1e6;

  let lastComplaint: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  const prune = async (): Promise<void> => {
    try {
      const before = jidAt(Math.max(now() - seconds * 1000, 0));
      while (seconds > 0 && (await pruneSome(before)));
      while ((await isTooLarge()) && (await pruneSome()));
      lastComplaint = undefined;
    } catch (error) {
      if (describeError(error) !== lastComplaint) log.error(`cannot remove old jobs: ${describeError(error)}`);
      lastComplaint = describeError(error);
    }
    if (!stopping.signal.aborted) timer = setTimeout(() => void prune(), EVERY_MS).unref();
  };
  void prune();
  return () => {
    stopping.abort();
    clearTimeout(timer);
  };
}
