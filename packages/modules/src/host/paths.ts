import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync, type PathLike, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, resolve } from 'node:path';
import { BrineError, errorCode } from '@brine/core';
import { Accounts } from './accounts';

const MOST_LINKS = 40;
/** Absolute, with no empty step, `.` or `..`. */
const PLAIN_PATH = /^(\/\.?[^/.\0][^/\0]*)+$/;

/** What is at `path` itself, or undefined when nothing is. */
export function entryAt(path: PathLike): Stats | undefined {
  return unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** What `path` leads to through any links, or undefined when nothing is there. */
export function targetAt(path: PathLike): Stats | undefined {
  return unlessAbsent(() => statSync(path, { throwIfNoEntry: false }));
}

/** The regular file that `path` leads to, if it leads to one. */
export function fileAt(path: string): Stats | undefined {
  const stats = targetAt(path);
  return stats?.isFile() ? stats : undefined;
}

/** The names in a folder. One that is missing has none. */
export function namesIn(folder: string): string[] {
  return targetAt(folder)?.isDirectory() ? readdirSync(folder) : [];
}

function unlessAbsent(look: () => Stats | undefined): Stats | undefined {
  try {
    return look();
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR' || errorCode(error) === 'ELOOP') return undefined;
    throw error;
  }
}

/** `path` with a leading `~` or `~user` replaced by that home folder. */
export async function expandHome(path: string): Promise<string> {
  const [prefix, user] = /^~([^/]*)/.exec(path) ?? [];
  if (prefix === undefined) return path;
  const home = user ? (await new Accounts().user(user))?.home : homedir();
  return home === undefined ? path : home + path.slice(prefix.length);
}

/** The path that a state's argument names, in the one spelling by which plans know it. */
export async function absolutePath(written: string): Promise<string> {
  if (PLAIN_PATH.test(written)) return written;
  const path = await expandHome(written);
  if (!isAbsolute(path)) throw new BrineError(`'${written}' is not an absolute path`);
  if (path.includes('\0')) throw new BrineError('a path cannot hold a NUL character');
  return normalized(path);
}

/** Where a chain of links ends, even if nothing is there yet. */
export function followLinks(path: string): string {
  let current = path;
  for (let links = 0; entryAt(current)?.isSymbolicLink(); links++) {
    if (links === MOST_LINKS) throw new BrineError(`${path} is a loop of symbolic links`);
    const target = readlinkSync(current);
    current = normalized(isAbsolute(target) ? target : `${dirname(current)}/${target}`);
  }
  return current;
}

// `..` after a link leads to the parent of its target, which the text alone cannot tell.
function normalized(path: string): string {
  const [climb] = /^.*\/\.\.(?=\/|$)/s.exec(path) ?? [];
  return resolve(climb && targetAt(climb) ? realpathSync.native(climb) + path.slice(climb.length) : path);
}
