import type { BigIntStats } from 'node:fs';
import type { WalkedPath } from './walk';

export interface Located {
  readonly fullPath: string;
  readonly stats: BigIntStats;
  /** Set where the permission bits are not those of the file on the disk. */
  readonly mode?: number;
}

/** Files that are served beside the folders of the roots, and never change. */
export interface MountedFiles {
  /** `under` is empty, or a folder with a slash at its end. A path has a `link` only if it is to be shown as one. */
  walk(under: string): WalkedPath[];
  /** `path` is relative, and holds no `..`. */
  locate(path: string): Located | undefined;
}

export interface Mounts {
  readonly environments: readonly string[];
  /** Whether they outrank the folders. */
  readonly comeFirst: boolean;
  /** Throws if they cannot be known, since the environment would pass for a smaller one. */
  of(saltenv: string): readonly MountedFiles[];
}
