import type { Logger } from '@brine/core';
import type { SharedStore } from './shared-store';

/** Throws `StoreAwayError` if the database may only be down. Nothing loads `pg` before this is called. */
export async function openSharedStore(url: string, log: Logger): Promise<SharedStore> {
  const { PostgresStore } = await import('./postgres/postgres-store');
  return PostgresStore.open(url, log);
}
