import { setTimeout as sleep } from 'node:timers/promises';
import { StoreAwayError } from '@brine/store';

const RETRY_MS = 1000;

/** Repeats a call for as long as the database is away and the call is wanted. */
export async function onceStoreIsBack<T>(call: () => Promise<T>, isWanted = (): boolean => true): Promise<T> {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof StoreAwayError) || !isWanted()) throw error;
    }
    await sleep(RETRY_MS, undefined, { ref: false });
  }
}
