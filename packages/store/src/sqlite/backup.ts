import fs from 'node:fs';
import path from 'node:path';
import { BrineError, describeError, jidAt, makePrivateFolder, syncFolder, type Ending } from '@brine/core';
import { DatabaseSync } from '@photostructure/sqlite';
import * as z from 'zod/mini';
import { assertReadable } from './migrations';
import { SqliteStore } from './sqlite-store';

const checkRow = z.object({ integrity_check: z.string(), user_version: z.int() });

/** Copies a store as it stood at one moment, while its master goes on writing. Gives the size of the copy. */
export function backUpStore(cacheDir: string, destination: string): number {
  if (fs.existsSync(destination)) throw new BrineError(`${destination} already exists, and a backup replaces nothing`);
  fs.renameSync(checkedCopy(SqliteStore.fileIn(cacheDir), destination), destination);
  syncFolder(path.dirname(destination));
  return fs.statSync(destination).size;
}

/** Puts a backup in the place of a stopped master's store. Gives the name under which the old one is kept, if any. */
export async function restoreStore(cacheDir: string, backup: string): Promise<string | undefined> {
  const file = SqliteStore.fileIn(cacheDir);
  makePrivateFolder(path.dirname(file));
  const copy = checkedCopy(backup, file);
  const aside = `${file}.before-${jidAt(Date.now())}`;
  // SQLite would replay the old store's log into the new one.
  const old = ['', '-wal', '-shm'].filter((suffix) => fs.existsSync(file + suffix));
  for (const suffix of old) fs.renameSync(file + suffix, aside + suffix);
  fs.renameSync(copy, file);
  syncFolder(path.dirname(file));
  await doubtRunningParts(new SqliteStore(cacheDir));
  return old.includes('') ? aside : undefined;
}

/** Their minions have ended and forgotten them since, which the master would otherwise take for never having begun. */
async function doubtRunningParts(store: SqliteStore): Promise<void> {
  const ending: Ending = { outcome: 'lost', reason: 'it was running when the restored backup was taken' };
  try {
    const running = (await store.openParts()).filter(({ isLost }) => !isLost);
    await Promise.all(running.map(({ jid, minion }) => store.updatePart(jid, { minion, ending })));
  } finally {
    await store.close();
  }
}

/** Gives the path of the copy, which is beside `destination`. */
function checkedCopy(source: string, destination: string): string {
  if (!fs.existsSync(source)) throw new BrineError(`there is no store at ${source}`);
  const draft = `${destination}.${process.pid}.partial`;
  try {
    fs.writeFileSync(draft, '', { flag: 'wx', mode: 0o600 });
    ask(source, 'VACUUM INTO ?', draft);
    fs.appendFileSync(draft, '', { flush: true });
    assertIntact(draft);
    return draft;
  } catch (cause) {
    fs.rmSync(draft, { force: true });
    throw new BrineError(`cannot copy ${source} to ${destination}: ${describeError(cause)}`, { cause });
  }
}

export function assertIntact(file: string): void {
  const checked = checkRow.parse(ask(file, 'SELECT * FROM pragma_integrity_check(), pragma_user_version()'));
  if (checked.integrity_check !== 'ok') throw new BrineError(`it is damaged: ${checked.integrity_check}`);
  if (checked.user_version === 0) throw new BrineError("it is not a store of Brine's");
  assertReadable(checked.user_version);
}

function ask(file: string, sql: string, ...parameters: string[]): unknown {
  const database = new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
  try {
    return database.prepare(sql).get(...parameters);
  } finally {
    database.close();
  }
}
