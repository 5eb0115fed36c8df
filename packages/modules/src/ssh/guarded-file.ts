import fs from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { BrineError } from '@brine/core';
import { entryAt, targetAt } from '../host/paths';
import { replaceFile, type Permissions } from '../host/replace-file';

// Root edits files in folders that their users control, and can change while it works.

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const MOST_LINKS = 40;
const MOST_MEBIBYTES = 64;

export interface Contents {
  readonly bytes: Buffer;
  readonly stats?: fs.Stats;
}

/** `path` with no link in it. A user's link is followed only to what that user owns. */
export function resolveGuarded(path: string, budget = { links: MOST_LINKS }): string {
  let resolved = '/';
  for (const step of path.split('/')) {
    const next = join(resolved, step);
    const entry = entryAt(next);
    resolved = entry?.isSymbolicLink() ? follow(next, entry.uid, budget) : next;
  }
  return resolved;
}

function follow(link: string, owner: number, budget: { links: number }): string {
  if (budget.links-- === 0) throw new BrineError(`${link} is a loop of symbolic links`);
  const written = fs.readlinkSync(link);
  const target = resolveGuarded(isAbsolute(written) ? written : `${dirname(link)}/${written}`, budget);
  let nearest = target;
  while (!entryAt(nearest)) nearest = dirname(nearest);
  if (owner === 0 || owner === process.geteuid?.() || entryAt(nearest)?.uid === owner) return target;
  throw new BrineError(`${link} is a user's link to ${target}, which is not that user's own, so it is not followed`);
}

/** What the file at a resolved path holds. One that is missing is empty. */
export function readGuarded(path: string): Contents {
  if (!entryAt(path)) return { bytes: Buffer.alloc(0) };
  const folder = new HeldFolder(dirname(path));
  try {
    return readPlainFile(folder.pathOf(basename(path)), path);
  } finally {
    folder.close();
  }
}

/** Replaces the file at a resolved path. `folders` gives the permissions for each of its folders that is missing. */
export async function writeGuarded(
  path: string,
  bytes: Buffer,
  permissions: Permissions,
  folders: (path: string) => Permissions,
): Promise<void> {
  const folder = holdOrMake(dirname(path), folders);
  try {
    await replaceFile(folder.pathOf(basename(path)), bytes, permissions);
  } finally {
    folder.close();
  }
}

function readPlainFile(held: string, path: string): Contents {
  const descriptor = fs.openSync(held, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new BrineError(`${path} is not a regular file`);
    if (stats.size > MOST_MEBIBYTES * 1024 * 1024) throw new BrineError(`${path} is over ${MOST_MEBIBYTES} MiB`);
    return { bytes: fs.readFileSync(descriptor), stats };
  } finally {
    fs.closeSync(descriptor);
  }
}

function holdOrMake(path: string, folders: (path: string) => Permissions): HeldFolder {
  if (entryAt(path)) return new HeldFolder(path);
  const parent = holdOrMake(dirname(path), folders);
  try {
    fs.mkdirSync(parent.pathOf(basename(path)), 0o700);
  } finally {
    parent.close();
  }
  const made = new HeldFolder(path);
  made.set(folders(path));
  return made;
}

/** An open folder. On Linux, paths within it stay there even if a link is put in its place. */
class HeldFolder {
  readonly #descriptor: number;
  readonly #path: string;

  constructor(path: string) {
    this.#descriptor = fs.openSync(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    const held = `/proc/${process.pid}/fd/${this.#descriptor}`;
    this.#path = targetAt(held) ? held : path;
    if (fs.realpathSync.native(this.#path) === path) return;
    this.close();
    throw new BrineError(`${path} was moved by something else just now`);
  }

  pathOf(name: string): string {
    return join(this.#path, name);
  }

  set({ uid = -1, gid = -1, mode = 0o755 }: Permissions): void {
    fs.fchownSync(this.#descriptor, uid, gid);
    fs.fchmodSync(this.#descriptor, mode);
  }

  close(): void {
    fs.closeSync(this.#descriptor);
  }
}
