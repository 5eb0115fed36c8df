import type { TreeSettings } from '@brine/config';
import type { Dict } from '@brine/core';
import type { FileRoots } from './file-roots';

/** What one job reads where git is in use: the folders as they are, and one commit of each ref. */
export interface Trees {
  readonly states: FileRoots;
  /** For each remote's address, the commit of each of its refs. */
  readonly revisions: Dict;
  readonly cacheDir: string;
  /** The trees of one `git` in `ext_pillar`, which `position` counts among its kind. */
  pillars(
    position: number,
    wanted: Pick<TreeSettings, 'pillarenv' | 'saltenv'>,
  ): { saltenv: string; roots: FileRoots }[];
}
