import type { MasterSettings } from '@brine/config';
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
}

/** Declares a function of `salt-run`. */
export const defineRunner = functionsOf<RunnerContext>();
