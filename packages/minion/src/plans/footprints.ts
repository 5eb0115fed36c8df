import { lstatSync } from 'node:fs';
import { hashLargeFile } from '@brine/core';

/**
 * What the host has at a path: its kind, mode and owner, and with `isReplaced` its contents too. It is null where
 * nothing can be seen.
 */
export async function footprintOf(path: string, isReplaced: boolean): Promise<unknown> {
  try {
    const stats = lstatSync(path);
    const contents = isReplaced && stats.isFile() ? await hashLargeFile(path, 'sha256') : null;
    return [stats.mode, stats.uid, stats.gid, contents];
  } catch {
    return null;
  }
}
