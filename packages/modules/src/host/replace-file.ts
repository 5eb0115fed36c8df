import { randomBytes } from 'node:crypto';
import { chmodSync, chownSync, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { closeSync, fchmodSync, fchownSync, fstatSync, fsync, openSync, writeFile } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { BrineError, describeError, isBytes, errorCode, piecesOf } from '@brine/core';
import type { StoredData } from '@brine/functions';
import { SMALL_FILE } from './hash';
import { fileAt } from './paths';
import { query, which } from './query';

/** An owner, a group and a mode. One that is undefined is not managed. */
export interface Permissions {
  readonly uid?: number | undefined;
  readonly gid?: number | undefined;
  readonly mode?: number | undefined;
  /** Decides the mode of something new that is given none, in place of the process's umask. */
  readonly umask?: number | undefined;
}

const syncToDisk = promisify(fsync);

type FileData = StoredData | AsyncIterable<Uint8Array>;

/** The mode for something new, of which `widest` is the most that a umask can leave. */
export function modeForNew({ mode, umask }: Permissions, widest: number): number | undefined {
  return mode ?? (umask === undefined ? undefined : widest & ~umask);
}

export function modeOf(stats: Pick<Stats, 'mode'>): number {
  return stats.mode & 0o7777;
}

/** A name in `folder` that nobody can guess, and that a pattern such as `*.conf` does not match. */
export function temporaryPath(folder: string, extension = ''): string {
  return join(folder, `.brine-${randomBytes(8).toString('hex')}${extension}`);
}

/** Writes a file that is not there yet. Nobody else can read it until it has its owner and mode. */
export async function createFile(path: string, data: FileData, permissions: Permissions): Promise<void> {
  const mode = modeForNew(permissions, 0o666);
  // With no mode, the process's umask or the folder's default ACL decides, as for any new file.
  const file = openSync(path, 'wx', mode === undefined ? 0o666 : mode & 0o600);
  try {
    await fill(file, data);
    setPermissions(file, { ...permissions, mode });
    await syncToDisk(file);
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
}

/** Small contents are written at once: each trip through the thread pool costs more than the write. */
async function fill(file: number, data: FileData): Promise<void> {
  const whole = 'copyOf' in data && statSync(data.copyOf).size <= SMALL_FILE ? readFileSync(data.copyOf) : data;
  if (isBytes(whole)) {
    if (whole.length <= SMALL_FILE) writeFileSync(file, whole);
    else await promisify(writeFile)(file, whole);
  } else
    for await (const piece of 'copyOf' in whole ? piecesOf(whole.copyOf) : whole)
      await promisify(writeFile)(file, piece);
}

interface Care {
  /** Whether the old file's ACL and extended attributes are kept. That costs a process. */
  readonly keepsAttributes?: boolean;
  /** Nothing else of this process runs between this and the step. */
  readonly lastCheck?: () => void;
}

/**
 * Puts a file in place in one step that survives a crash. What `permissions` leaves open stays as the old file had it.
 * Any failure leaves the old file untouched.
 */
export async function replaceFile(
  path: string,
  data: FileData,
  permissions: Permissions = {},
  { keepsAttributes, lastCheck }: Care = {},
): Promise<void> {
  const old = fileAt(path);
  const { uid = old?.uid, gid = old?.gid, mode = old && modeOf(old) } = permissions;
  const draft = temporaryPath(dirname(path));
  try {
    await createFile(draft, data, { ...permissions, uid, gid, mode });
    if (old) await copySecurityLabel(path, draft);
    if (old && keepsAttributes) await copyAttributes(path, draft);
    lastCheck?.();
    takePlace(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    if (error instanceof BrineError) throw error;
    throw new BrineError(`${path} cannot be written: ${describeError(error)}`, { cause: error });
  }
  await syncFolder(dirname(path));
}

function takePlace(draft: string, path: string): void {
  try {
    renameSync(draft, path);
  } catch (error) {
    // A file that is a mount point, as /etc/hosts is in a container, can only be written in place.
    if (errorCode(error) !== 'EBUSY') throw error;
    const [made, old] = [statSync(draft), statSync(path)];
    chmodSync(path, modeOf(made) & modeOf(old));
    chownSync(path, made.uid, made.gid);
    writeFileSync(path, readFileSync(draft), { flush: true });
    chmodSync(path, modeOf(made));
    rmSync(draft);
  }
}

function setPermissions(file: number, { uid, gid, mode }: Permissions): void {
  const made = fstatSync(file);
  const owner = { uid: uid ?? made.uid, gid: gid ?? made.gid };
  if (owner.uid !== made.uid || owner.gid !== made.gid) fchownSync(file, owner.uid, owner.gid);
  // The mode comes last, because a change of owner clears the set-id bits.
  if (mode !== undefined) fchmodSync(file, mode);
}

// A new file takes its folder's SELinux label, which may lock out the service that reads it.
async function copySecurityLabel(from: string, to: string): Promise<void> {
  if (existsSync('/sys/fs/selinux/enforce')) await query('chcon', [`--reference=${from}`, to]);
}

// Node cannot read them. A `cp` that is not GNU's refuses these options, and copies nothing.
async function copyAttributes(from: string, to: string): Promise<void> {
  if (which('cp')) await query('cp', ['--attributes-only', '--preserve=mode,xattr', '--', from, to]);
}

async function syncFolder(path: string): Promise<void> {
  try {
    const folder = openSync(path, 'r');
    await syncToDisk(folder).finally(() => closeSync(folder));
  } catch {
    // The file is in place by now, so a folder that cannot be read or synced, as on some network mounts, is no failure.
  }
}
