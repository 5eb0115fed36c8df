import { createReadStream, lstatSync, lutimesSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BrineError, describeError, errorCode } from '@brine/core';
import { hashFile } from '../host/hash';
import { entryAt } from '../host/paths';
import { modeOf, type Permissions } from '../host/replace-file';
import { correctPermissions, permissionsOfEntry } from './permissions';
import { renameOver, replaceEntry } from './place';
import { descendantsOf, type Descendant } from './walk';

/** The owner and mode for the copy of an entry. `isTop` is set for the one that was asked for. */
export type PermissionsOfCopy = (original: Stats, isTop: boolean) => Permissions;

interface Pair extends Pick<Descendant, 'path' | 'location' | 'stats'> {
  /** Where its copy belongs. */
  readonly twin: Buffer;
  readonly isTop: boolean;
}

async function pairUp(from: string, to: string, signal: AbortSignal): Promise<Pair[]> {
  const top = { path: from, location: Buffer.from(from), stats: lstatSync(from) };
  const below = top.stats.isDirectory() ? await descendantsOf(from, signal) : [];
  return [top, ...below].map((entry) => {
    const twin = Buffer.concat([Buffer.from(to), entry.location.subarray(top.location.length)]);
    return { ...entry, twin, isTop: entry === top };
  });
}

/** Copies a file, link or folder with its times, in the place of whatever is at `to`. A failure leaves that as it was. */
export function copyTree(
  from: string,
  to: string,
  permissionsOf: PermissionsOfCopy,
  signal: AbortSignal,
): Promise<void> {
  return replaceEntry(to, async (draft) => {
    const pairs = await pairUp(from, draft, signal);
    for (const pair of pairs) await copyPrivately(pair, signal);
    // The top comes last, so that nobody can reach what is not ready.
    for (const { twin, stats, isTop } of pairs.reverse()) {
      lutimesSync(twin, stats.atimeMs / 1000, stats.mtimeMs / 1000);
      correctPermissions(twin, lstatSync(twin), permissionsOf(stats, isTop));
    }
  });
}

async function copyPrivately({ path, location, stats, twin }: Pair, signal: AbortSignal): Promise<void> {
  if (stats.isDirectory()) mkdirSync(twin, 0o700);
  else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(location, 'buffer'), twin);
  else if (!stats.isFile()) throw new BrineError(`${path} is not a file, a folder or a link, so it cannot be copied`);
  else await writeFile(twin, createReadStream(location), { flag: 'wx', mode: 0o600, flush: true, signal });
}

/** Whether `copyTree` would change nothing but times. */
export async function isCopyOf(from: string, to: string, permissionsOf: PermissionsOfCopy, signal: AbortSignal) {
  const [pairs, present] = [await pairUp(from, to, signal), await pairUp(to, from, signal)];
  if (pairs.length !== present.length) return false;
  for (const pair of pairs) if (!(await isTwin(pair, permissionsOf(pair.stats, pair.isTop)))) return false;
  return true;
}

async function isTwin({ location, stats, twin }: Pair, wanted: Permissions): Promise<boolean> {
  const copy = entryAt(twin);
  if (!copy || copy.uid !== (wanted.uid ?? copy.uid) || copy.gid !== (wanted.gid ?? copy.gid)) return false;
  if (stats.isSymbolicLink()) return copy.isSymbolicLink() && readlinkSync(twin) === readlinkSync(location);
  if (modeOf(copy) !== wanted.mode) return false;
  if (!stats.isFile()) return stats.isDirectory() && copy.isDirectory();
  if (!copy.isFile() || copy.size !== stats.size) return false;
  return (await hashFile(twin, 'sha256')) === (await hashFile(location, 'sha256'));
}

/** Moves anything in the place of whatever is at `to`. Between file systems, it is copied and then removed. */
export async function moveTree(from: string, to: string, signal: AbortSignal): Promise<void> {
  const [moved, present] = [lstatSync(from), entryAt(to)];
  // A rename does nothing to two hard links of one file.
  if (moved.ino === present?.ino && moved.dev === present.dev && moved.nlink > 1) return rm(from);
  try {
    await renameOver(from, to);
  } catch (cause) {
    if (errorCode(cause) !== 'EXDEV')
      throw new BrineError(`${from} cannot be moved to ${to}: ${describeError(cause)}`, { cause });
    await copyTree(from, to, permissionsOfEntry, signal);
    await rm(from, { recursive: true });
  }
}

/** Copies into the folders that are at `to` already, which keep whatever else they hold. */
export async function mergeTree(from: string, to: string, signal: AbortSignal): Promise<void> {
  if (!entryAt(to)?.isDirectory()) return copyTree(from, to, permissionsOfEntry, signal);
  if (!entryAt(from)?.isDirectory()) throw new BrineError(`${to} is a folder, and ${from} is not`);
  for (const name of readdirSync(from)) await mergeTree(join(from, name), join(to, name), signal);
}
