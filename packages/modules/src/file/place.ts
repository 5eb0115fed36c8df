import { realpathSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { BrineError, describeError, type Awaitable } from '@brine/core';
import { entryAt, targetAt } from '../host/paths';
import { temporaryPath } from '../host/replace-file';

/** The one spelling of an entry, whatever links lead to its folder. */
function physicalPath(path: string): string {
  const folder = dirname(path);
  return join(targetAt(folder) ? realpathSync.native(folder) : physicalPath(folder), basename(path));
}

/** Whether `inner` is `outer`, or lies below it. */
export function isWithin(inner: string, outer: string): boolean {
  return join(physicalPath(inner), '/').startsWith(join(physicalPath(outer), '/'));
}

/** Replacing one of two paths must not take the other with it. */
export function checkApart(one: string, other: string): void {
  if (isWithin(one, other) || isWithin(other, one))
    throw new BrineError(`${one} and ${other} are the same, or one holds the other`);
}

/** Has `make` build something beside `path`, and then puts that in the place of whatever is there. */
export async function replaceEntry(path: string, make: (draft: string) => Awaitable<void>): Promise<void> {
  const draft = temporaryPath(dirname(path));
  try {
    await make(draft);
    await renameOver(draft, path);
  } catch (cause) {
    if (cause instanceof BrineError) throw cause;
    throw new BrineError(`${path} cannot be made: ${describeError(cause)}`, { cause });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** A rename that replaces a folder too. What was there is removed only once its successor is in place. */
export async function renameOver(from: string, to: string): Promise<void> {
  const present = entryAt(to);
  if (!present || !(present.isDirectory() || entryAt(from)?.isDirectory())) return rename(from, to);
  const aside = temporaryPath(dirname(to));
  await rename(to, aside);
  try {
    await rename(from, to);
  } catch (error) {
    await rename(aside, to);
    throw error;
  }
  await rm(aside, { recursive: true });
}
