import fs from 'node:fs';
import path from 'node:path';
import { isStoreUrl, loadMasterConfig, STORE_URL_FORM, type MasterSettings } from '@brine/config';
import { BrineError, dict, type Call, type Dict } from '@brine/core';
import { bindArguments, optional, required, text } from '@brine/functions';
import { Diary } from '@brine/schedule';
import { backUpStore, copyToSharedStore, restoreStore } from '@brine/store';
import { isMasterRunning, KeyFiles } from '@brine/transport';
import { becomeUser } from './daemon/user';

const backupParameters = { path: required(text, "The backup's file.") };
const migrateParameters = { url: optional(text, "The PostgreSQL to copy into, if not that of the setting 'store'.") };

/** These run here and not in the master: a backup then holds no job up, and the others need the master down. */
export async function runStoreCommand({ fun, args, kwargs }: Call, configDir: string): Promise<Dict> {
  const { settings } = loadMasterConfig(configDir);
  // Even reading makes SQLite's side files, which the master must be able to open.
  if (process.getuid?.() === 0) becomeUser(settings);
  if (fun === 'store.migrate') {
    const { url } = bindArguments({ name: fun, parameters: migrateParameters }, args, kwargs);
    return migrate(settings, url ?? settings.store);
  }
  if (settings.store !== undefined) {
    throw new BrineError(`${fun} is for SQLite, and this master's store is in PostgreSQL: use pg_dump and pg_restore`);
  }
  const file = path.resolve(bindArguments({ name: fun, parameters: backupParameters }, args, kwargs).path);
  if (fun === 'store.backup') return dict({ path: file, bytes: backUpStore(settings.cachedir, file) });
  if (await isMasterRunning(settings.sock_dir)) throw new BrineError('stop the master before you restore its store');
  return dict({ restored: file, replaced: await restoreStore(settings.cachedir, file) });
}

async function migrate({ cachedir, pki_dir, sock_dir }: MasterSettings, url: string | undefined): Promise<Dict> {
  if (!isStoreUrl(url))
    throw new BrineError(`store.migrate needs the setting 'store', or as its argument ${STORE_URL_FORM}`);
  if (await isMasterRunning(sock_dir)) throw new BrineError('stop the master before you migrate its store');
  const publicKey = new KeyFiles(pki_dir).existing('master')?.publicKey;
  if (publicKey === undefined) throw new BrineError(`${pki_dir} lacks the master's key, which unseals the store`);
  const diary = new Diary(cachedir).file;
  const notes = new Map(fs.existsSync(diary) ? [['schedule', fs.readFileSync(diary)]] : []);
  const { from, to, rows } = await copyToSharedStore({ cacheDir: cachedir, url, publicKey, notes });
  return dict({ from, to, rows: new Map(rows) });
}
