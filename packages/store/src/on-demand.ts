// Nothing loads `pg` before one of these is called.
import type { Logger } from '@brine/core';
import type { CopyOrder, CopyReport } from './copy/copy-store';
import type { SharedStore } from './shared-store';

/** Throws `StoreAwayError` if the database may only be down. */
export async function openSharedStore(url: string, log: Logger): Promise<SharedStore> {
  const { PostgresStore } = await import('./postgres/postgres-store');
  return PostgresStore.open(url, log);
}

export async function copyToSharedStore(order: CopyOrder): Promise<CopyReport> {
  const { copyStore } = await import('./copy/copy-store');
  return copyStore(order);
}
