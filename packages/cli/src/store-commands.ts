import path from 'node:path';
import { loadMasterConfig } from '@brine/config';
import { BrineError, dict, type Call, type Dict } from '@brine/core';
import { bindArguments, required, text } from '@brine/functions';
import { backUpStore, restoreStore } from '@brine/store';
import { isMasterRunning } from '@brine/transport';
import { becomeUser } from './daemon/user';

const parameters = { path: required(text, "The backup's file.") };

/** These run here and not in the master: a backup then holds no job up, and a restore needs the master down. */
export async function runStoreCommand({ fun, args, kwargs }: Call, configDir: string): Promise<Dict> {
  const file = path.resolve(bindArguments({ name: fun, parameters }, args, kwargs).path);
  const { settings } = loadMasterConfig(configDir);
  // Even reading makes SQLite's side files, which the master must be able to open.
  if (process.getuid?.() === 0) becomeUser(settings);
  if (fun === 'store.backup') return dict({ path: file, bytes: backUpStore(settings.cachedir, file) });
  if (await isMasterRunning(settings.sock_dir)) throw new BrineError('stop the master before you restore its store');
  return dict({ restored: file, replaced: await restoreStore(settings.cachedir, file) });
}
