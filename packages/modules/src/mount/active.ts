import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { dict, type Dict } from '@brine/core';
import { readSystemFile } from '../host/query';
import { splitFields, splitOptions } from './fields';

export interface ActiveMount {
  readonly point: string;
  readonly device: string;
  /** The device's numbers, as `8:1`. */
  readonly numbers: string;
  readonly fstype: string;
  /** The options of this mount, and those of the file system behind it. */
  readonly opts: readonly string[];
  readonly superopts: readonly string[];
}

/** What is mounted, from proc_pid_mountinfo(5). Of two mounts in one place, the later hides the earlier. */
export function activeMounts(): Map<string, ActiveMount> {
  const lines = readSystemFile('/proc/self/mountinfo')?.split('\n') ?? [];
  return new Map(
    lines.map((line) => {
      const [own = '', rest = ''] = line.split(' - ');
      const [, , numbers = '', , point = '', opts = ''] = splitFields(own);
      const [fstype = '', ...others] = splitFields(rest);
      // The device of a virtual file system may be empty.
      const [superopts = '', device = ''] = others.reverse();
      return [point, { point, device, numbers, fstype, opts: splitOptions(opts), superopts: splitOptions(superopts) }];
    }),
  );
}

export function mountAt(path: string): ActiveMount | undefined {
  const mounts = activeMounts();
  // A path that is listed is not looked at, since a look at a dead server's share never returns.
  return mounts.get(path) ?? mounts.get(realPath(path));
}

/** The path with its links followed, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The swap areas in use, by path. */
export function activeSwaps(): Map<string, Dict> {
  const rows = readSystemFile('/proc/swaps')?.split('\n').slice(1).map(splitFields) ?? [];
  return new Map(rows.map(([path = '', type, size, used, priority]) => [path, dict({ type, size, used, priority })]));
}
