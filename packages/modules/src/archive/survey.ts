import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryAt, targetAt } from '../host/paths';
import type { Item } from './contents';

export type Listed = Pick<Item, 'path' | 'kind'>;

/** How a target differs from an archive. What files hold is not compared, since people edit them after extraction. */
export interface Survey {
  readonly isAnyMissing: boolean;
  /** Where something of another kind is in an item's place. */
  readonly obstacles: readonly string[];
}

export function survey(target: string, items: readonly Listed[]): Survey {
  if (!targetAt(target)) return { isAnyMissing: true, obstacles: [] };
  const realTarget = realpathSync.native(target);
  const found = { isAnyMissing: false, obstacles: new Array<string>() };
  const presentFolders = new Set(['.']);
  for (const { path, kind } of items) {
    if (!presentFolders.has(dirname(path))) continue;
    const present = kindAt(join(target, path));
    if (present === undefined) found.isAnyMissing = true;
    else if (kind === 'directory' && folderWithin(realTarget, join(target, path))) presentFolders.add(path);
    else if (kind === 'directory' || present !== kind) found.obstacles.push(path);
  }
  return found;
}

/** The real place of the folder at `path`, unless a link takes that out of the target. */
export function folderWithin(realTarget: string, path: string): string | undefined {
  const real = targetAt(path)?.isDirectory() ? realpathSync.native(path) : undefined;
  return real !== undefined && encloses(realTarget, real) ? real : undefined;
}

/** By the text of the paths alone. */
export function encloses(folder: string, path: string): boolean {
  return join(path, '/').startsWith(join(folder, '/'));
}

export function topLevel(items: readonly Listed[]): Listed[] {
  return items.filter(({ path }) => !path.includes('/'));
}

function kindAt(path: string): Item['kind'] | undefined {
  const stats = entryAt(path);
  if (!stats) return undefined;
  return stats.isSymbolicLink() ? 'symlink' : stats.isDirectory() ? 'directory' : 'file';
}
