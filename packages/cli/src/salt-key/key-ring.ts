import fs from 'node:fs';
import type { MasterSettings } from '@brine/config';
import type { Awaitable, KeyRecord } from '@brine/core';
import { KeyDesk, type VouchedKey } from '@brine/master';
import { SqliteStore } from '@brine/store';
import { connectToMaster, fromOperator, MasterDownError, type Channel, type KeyChange } from '@brine/transport';

export interface KeyRing {
  list(): Promise<KeyRecord[]>;
  change(change: KeyChange): Promise<KeyRecord[]>;
  import(keys: VouchedKey[]): Promise<readonly KeyRecord[]>;
}

/** The master's keys: through the master while it runs, so that a change takes effect at once, or else in its store. */
export function keyRingOf(settings: MasterSettings): KeyRing {
  return {
    list: () =>
      viaMaster(
        settings,
        (master) => master.request(fromOperator.listKeys, null),
        () => (fs.existsSync(SqliteStore.fileIn(settings.cachedir)) ? inStore(settings, (store) => store.keys()) : []),
      ),
    change: (change) =>
      viaMaster(
        settings,
        (master) => master.request(fromOperator.changeKeys, change),
        () => inStore(settings, (store) => new KeyDesk(store).change(change)),
      ),
    import: (keys) =>
      viaMaster<readonly KeyRecord[]>(
        settings,
        (master) => master.request(fromOperator.importKeys, keys),
        () => inStore(settings, (store) => new KeyDesk(store).import(keys)),
      ),
  };
}

async function viaMaster<T>(
  { sock_dir }: MasterSettings,
  ask: (master: Channel) => Promise<T>,
  otherwise: () => Awaitable<T>,
): Promise<T> {
  let master: Channel;
  try {
    master = await connectToMaster(sock_dir);
  } catch (error) {
    if (error instanceof MasterDownError) return otherwise();
    throw error;
  }
  return ask(master).finally(() => master.lose('the command has ended'));
}

async function inStore<T>({ cachedir }: MasterSettings, use: (store: SqliteStore) => Promise<T>): Promise<T> {
  const store = new SqliteStore(cachedir);
  return use(store).finally(() => store.close());
}
