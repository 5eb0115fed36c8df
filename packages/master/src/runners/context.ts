import type { MasterSettings } from '@brine/config';
import type { Call, Dict, Ending, Logger } from '@brine/core';
import { functionsOf } from '@brine/functions';
import type { Job, Store } from '@brine/store';
import type { Target } from '@brine/target';
import type { Progress } from '@brine/transport';
import type { Permit } from '../access/permit';
import type { Cluster } from '../cluster/cluster';
import type { Digests } from '../console/digests';
import type { EventBus } from '../events';
import type { FileServer } from '../fleet/file-server';
import type { Plans } from '../fleet/plans';
import type { Roster } from '../fleet/roster';
import type { JobBoard } from '../jobs/job-board';
import type { JobSecrets } from '../jobs/job-secrets';
import type { Admission } from '../keys/admission';
import type { Launcher } from '../launch/launcher';
import type { Tally } from '../metrics/tally';
import type { Mine } from '../mine/mine';
import type { Orchestrations } from '../orchestration/orchestrations';
import type { RenderPool } from '../render/pool';
import type { Sources } from '../sources/sources';

export interface MasterParts {
  readonly settings: MasterSettings;
  readonly opts: Dict;
  readonly cluster: Cluster;
  readonly store: Store;
  readonly roster: Roster;
  readonly jobs: JobBoard;
  readonly jobSecrets: JobSecrets;
  readonly plans: Plans;
  readonly digests: Digests;
  readonly launcher: Launcher;
  readonly admission: Admission;
  readonly events: EventBus;
  readonly files: FileServer;
  readonly sources: Sources;
  readonly mine: Mine;
  readonly renderers: RenderPool;
  readonly orchestrations: Orchestrations;
  readonly tally: Tally;
  readonly log: Logger;
}

/** The jobs and minions that a runner can read. For a user of the API, it holds only what they may see. */
export interface MasterView {
  readonly store: Pick<Store, 'job' | 'jobs' | 'part' | 'outcomes' | 'keys' | 'withdrawOffer'>;
  readonly roster: Pick<Roster, 'select' | 'targeted' | 'daemonOf' | 'isConnected' | 'secretsOf' | 'secretsIn'>;
  readonly mine: Pick<Mine, 'readPublic' | 'publishedBy'>;
}

/** What holds a user of the API to their access list. */
export interface UserScope {
  readonly permit: Permit;
  readonly view: MasterView;
  assertMayTarget(target: Target): void;
  /** `acts` says whether it is a runner that does more than answer a question. */
  assertMayCall(kind: 'runner' | 'wheel', call: Call, acts: boolean): void;
  assertMayRun(calls: readonly Call[], minions: readonly string[]): Promise<void>;
}

/** Who asks for a job, and through what. */
export type Initiator = Pick<Job, 'user' | 'startedBy' | 'parentJid' | 'notes' | 'snapshot'>;

/** What the caller of a runner may add. */
export interface RunnerExtras {
  /** Set for a call by `salt-run`. */
  readonly operator?: 'waits' | 'has left';
  /** Hears the job's id before the runner begins, if it is stored as a job. */
  readonly started?: (jid: string) => void;
  /** Hears what the runner throws, which also becomes its return. */
  readonly failed?: (error: unknown) => void;
  /** Set by a caller that hides secrets itself. It hears of them here, and gets the real values. */
  readonly takeSecrets?: ((secrets: string[]) => void) | undefined;
  /** For an answer of any size: the caller gets these mappings merged, with what the runner returns over them. */
  readonly gather?: (pieces: AsyncIterable<Dict>) => Promise<Dict>;
  /** Secrets that the call holds, and that the master would not know for such. */
  readonly secrets?: string[];
  /** Stops an orchestration. */
  readonly signal?: AbortSignal | undefined;
  /** The caller's variables, for an orchestration to see. */
  readonly environment?: Map<string, string> | undefined;
  /** The lines of live progress on the caller's terminal, each named by its `minion`. */
  readonly monitor?: { update(progress: Progress): void; finish(line: string): void } | undefined;
  /** How many orchestrations the call is made from within. */
  readonly nesting?: number;
}

export interface RunnerContext extends Omit<MasterParts, keyof MasterView>, MasterView, RunnerExtras {
  /** Set when a user of the API asks, for a runner that must judge more than its view does. */
  readonly permit?: Permit | undefined;
  readonly initiator: Initiator;
  /** The runner's own job, which a query may lack. */
  readonly jid?: string;
  /** The git commits that its job is held to. */
  readonly snapshot?: string | undefined;
  /** Gives the job an outcome other than `returned`. */
  readonly cutShort?: (ending: Omit<Ending, 'result'>) => void;
  readonly gather: NonNullable<RunnerExtras['gather']>;
}

/** Declares a function of `salt-run` that acts. Each call is stored as a job. */
export const defineRunner = functionsOf<RunnerContext>();

/** Declares a function of `salt-run` that only answers a question, and so leaves no job when an operator asks. */
export const defineQueryRunner = functionsOf<RunnerContext>({ onlyLooks: true });
