import type { MasterSettings } from '@brine/config';
import type { Dict } from '@brine/core';
import { functionsOf } from '@brine/functions';
import type { Store } from '@brine/store';
import type { Roster } from '../fleet/roster';
import type { JobBoard } from '../jobs/job-board';
import type { RenderPool } from '../render/pool';

export interface RunnerContext {
  readonly settings: MasterSettings;
  readonly store: Store;
  readonly roster: Roster;
  readonly jobs: JobBoard;
  readonly renderers: RenderPool;
  /** For an answer of any size: the caller gets these mappings merged, with what the runner returns over them. */
  readonly gather: (pieces: AsyncIterable<Dict>) => Promise<Dict>;
}

/** Declares a function of `salt-run`. */
export const defineRunner = functionsOf<RunnerContext>();
