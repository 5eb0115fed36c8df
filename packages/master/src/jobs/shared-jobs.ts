import type { Job, OpenPart } from '@brine/store';
import type { JobOffer } from '@brine/transport';
import type { Session } from '../fleet/session';
import type { JobWatcher, RunningPart } from './running-part';

/** What the board needs where masters share a store. It tracks only the parts that this master holds. */
export interface SharedJobs {
  /** What a job that is sent from here is stored with. Throws while the master is cut off. */
  stamp(patienceMs: number): Pick<Job, 'sentBy' | 'patienceMs'>;
  /** Must resolve before the daemon is asked which jobs it holds. */
  expect(daemon: Session): Promise<void>;
  /** Makes this master the holder of the daemon's open parts, and gives them. */
  claim(daemon: Session): Promise<OpenPart[]>;
  /** Has the masters of these minions offer the job. Each part is told its ending in time. */
  handOver(parts: readonly RunningPart[], offer: JobOffer, secrets: string[]): void;
  /** For a part that another master now holds, or has ended. It is told the ending that the store gets. */
  follow(part: RunningPart): void;
  /** Tells the master that sent the job. */
  watcherOf(job: Job): JobWatcher | undefined;
}
