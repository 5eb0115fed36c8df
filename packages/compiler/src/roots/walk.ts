import { readdirSync, readlinkSync } from 'node:fs';
import { BrineError } from '@brine/core';
import { ifPresent, statOf } from './disk';

export const MOST_PATHS = 500_000;

export interface WalkedPath {
  /** Relative to the root. */
  readonly path: string;
  /** What it is or, for a symbolic link, what it leads to. */
  readonly kind: 'file' | 'directory' | 'other';
  /** A symbolic link's target, as written. */
  readonly link: string | undefined;
}

interface WalkOptions {
  readonly entersLinks: boolean;
  /** The folder to start in, with a slash at its end. */
  readonly under?: string;
}

/** All that is under `root`, each folder before what it holds. A link back to an enclosing folder is not entered. */
export function walk(root: string, { entersLinks, under = '' }: WalkOptions): WalkedPath[] {
  const found: WalkedPath[] = [];

  function enter(prefix: string, enclosing: readonly string[]): void {
    const folder = `${root}/${prefix}`;
    const stats = statOf(folder);
    const identity = `${stats?.dev ?? ''} ${stats?.ino ?? ''}`;
    if (!stats || enclosing.includes(identity)) return;
    for (const entry of ifPresent(folder, () => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const full = folder + entry.name;
      const link = entry.isSymbolicLink() ? ifPresent(full, () => readlinkSync(full)) : undefined;
      const target = link === undefined ? entry : statOf(full);
      const kind = target?.isFile() ? 'file' : target?.isDirectory() ? 'directory' : 'other';
      const path = prefix + entry.name;
      if (found.push({ path, kind, link }) > MOST_PATHS) {
        throw new BrineError(`${root} holds more than ${MOST_PATHS} files and folders`);
      }
      if (kind === 'directory' && (link === undefined || entersLinks)) enter(`${path}/`, [...enclosing, identity]);
    }
  }

  enter(under, []);
  return found;
}
