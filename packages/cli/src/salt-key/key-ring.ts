import fs from 'node:fs';
import type { MasterSettings } from '@brine/config';
import { BrineError, silentLogger, type KeyRecord } from '@brine/core';
import { KeyDesk, type VouchedKey } from '@brine/master';
import { openSharedStore, SqliteStore, type Store } from '@brine/store';
import { connectToMaster, fingerprint, fromOperator, KeyFiles, MasterDownError } from '@brine/transport';
import type { Channel, KeyChange } from '@brine/transport';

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
        () => storedKeys(settings),
      ),
    change: (change) =>
      viaMaster(
        settings,
        (master) => master.request(fromOperator.changeKeys, change),
        () => atDesk(settings, (desk) => desk.change(change)),
      ),
    import: (keys) =>
      viaMaster<readonly KeyRecord[]>(
        settings,
        (master) => master.request(fromOperator.importKeys, keys),
        () => atDesk(settings, (desk) => desk.import(keys)),
      ),
  };
}

async function viaMaster<T>(
  { sock_dir }: MasterSettings,
  ask: (master: Channel) => Promise<T>,
  otherwise: () => Promise<T>,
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

async function storedKeys({ store: url, cachedir }: MasterSettings): Promise<KeyRecord[]> {
  if (url === undefined && !fs.existsSync(SqliteStore.fileIn(cachedir))) return [];
  const store = url === undefined ? new SqliteStore(cachedir) : await openSharedStore(url, silentLogger);
  return store.keys().finally(() => store.close());
}

async function atDesk<T>(settings: MasterSettings, use: (desk: KeyDesk) => Promise<T>): Promise<T> {
  const { store: url, cachedir, pki_dir } = settings;
  const store = url === undefined ? new SqliteStore(cachedir) : await joinSharedStore(url, pki_dir);
  return use(new KeyDesk(store)).finally(() => store.close());
}

/** A URL that names another cluster's store must not change that cluster's keys. */
async function joinSharedStore(url: string, pkiDir: string): Promise<Store> {
  const publicKey = new KeyFiles(pkiDir).existing('master')?.publicKey;
  const advice = `Copy the pki_dir of one of the store's masters to ${pkiDir}`;
  if (publicKey === undefined) throw new BrineError(`this master has no key yet. ${advice}, or start the first master`);
  const store = await openSharedStore(url, silentLogger);
  try {
    const agreed = await store.agreeOnKey(publicKey);
    if (agreed === publicKey) return store;
    throw new BrineError(`the store belongs to the masters whose key is ${fingerprint(agreed)}. ${advice}`);
  } catch (error) {
    await store.close();
    throw error;
  }
}
