import { lstatSync, mkdirSync, rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { BrineError, errorCode, type Awaitable } from '@brine/core';
import type { Resource } from '@brine/functions';
import { entryAt, targetAt } from '../host/paths';
import { modeForNew, type Permissions } from '../host/replace-file';
import { correctPermissions } from './permissions';

const INHERITED_GROUP_BIT = 0o2000;

/** What it takes for a path to have a folder to be in. */
export interface Parents {
  /** The folders to make, outermost first. */
  readonly toMake: readonly string[];
  /** The folder that something else has to make. */
  readonly missing: readonly Resource[];
}

export function findParents(path: string, makedirs: boolean): Parents {
  const absent: string[] = [];
  for (let folder = dirname(path); !targetAt(folder)?.isDirectory(); folder = dirname(folder)) {
    if (!makedirs) return { toMake: [], missing: [folderResource(folder)] };
    // An earlier state may be about to put a folder in the place of what is there.
    if (entryAt(folder)) return { toMake: absent, missing: [folderResource(folder)] };
    absent.unshift(folder);
  }
  return { toMake: absent, missing: [] };
}

export function folderResource(name: string): Resource {
  return { kind: 'directory', name };
}

/** Makes `folders` and then does `work`. If either fails, those that are still empty are removed again. */
export async function withFolders(
  folders: readonly string[],
  permissions: Permissions,
  work?: () => Awaitable<void>,
): Promise<void> {
  const made: string[] = [];
  try {
    for (const folder of folders) {
      if (!makeFolder(folder, permissions)) continue;
      made.unshift(folder);
      const stats = lstatSync(folder);
      const mode = modeForNew(permissions, 0o777 | (stats.mode & INHERITED_GROUP_BIT));
      correctPermissions(folder, stats, { ...permissions, mode });
    }
    await work?.();
  } catch (error) {
    for (const folder of made) removeIfEmpty(folder);
    throw error;
  }
}

/** False when a parallel state has just made the same folder. */
function makeFolder(path: string, permissions: Permissions): boolean {
  const mode = modeForNew(permissions, 0o777);
  try {
    mkdirSync(path, mode === undefined ? 0o777 : mode & 0o700);
    return true;
  } catch (cause) {
    if (errorCode(cause) === 'EEXIST' && entryAt(path)?.isDirectory()) return false;
    throw new BrineError(`the folder ${path} cannot be made (${errorCode(cause) ?? 'unknown cause'})`, { cause });
  }
}

function removeIfEmpty(path: string): void {
  try {
    rmdirSync(path);
  } catch (error) {
    if (errorCode(error) !== 'ENOTEMPTY') throw error;
  }
}
