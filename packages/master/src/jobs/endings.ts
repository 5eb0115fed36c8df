import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Ending, type Logger } from '@brine/core';
import type { Job, Store } from '@brine/store';
import type { EventBus } from '../events';
import { describeEnding } from './job-events';
import type { RunningPart } from './running-part';
import type { RunningParts } from './running-parts';

const RETRY_MS = 5000;

/** Stores how parts end, and tells whoever waits. They are told even when the store cannot be written. */
export class Endings {
  constructor(
    private readonly store: Store,
    private readonly running: RunningParts,
    private readonly events: EventBus,
    private readonly log: Logger,
  ) {}

  /** Resolves once the ending is stored, with its job. One for a part that is not open changes nothing. */
  async record(minion: string, jid: string, ending: Ending): Promise<Job | undefined> {
    const wasOpen = await this.store.updatePart(jid, { minion, ending }).catch((error: unknown) => {
      this.running.of(minion).get(jid)?.tell(ending, false);
      throw error;
    });
    if (!wasOpen) return undefined;
    const job = this.release(minion, jid, ending)?.job ?? (await this.store.job(jid));
    if (job) this.announce(job, minion, ending);
    return job;
  }

  announce(job: Job, minion: string, { outcome, result }: Ending): void {
    if (!result || outcome !== 'returned') return;
    this.events.fire(`salt/job/${job.jid}/ret/${minion}`, () => describeEnding(job, minion, result), undefined, {
      kind: 'job',
      job,
      minions: [minion],
    });
  }

  /** Ends a part on the master's own word. No minion will repeat that, so it is tried until the store takes it. */
  async declare(part: RunningPart, ending: Ending): Promise<void> {
    const { minion, job } = part;
    const { channel } = part;
    // A minion that has come back with the job overrules this.
    for (let tries = 0; this.running.of(minion).get(job.jid) === part && part.channel === channel; tries++) {
      try {
        if (!(await this.record(minion, job.jid, ending))) this.release(minion, job.jid, ending);
      } catch (error) {
        const what = `the job ${job.jid} on ${minion} is ${ending.outcome}`;
        if (tries === 0) this.log.error(`cannot yet store that ${what}: ${describeError(error)}`);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  /** As `declare`, for a part that was opened and then not offered after all. */
  declareUnoffered(part: RunningPart, ending: Ending): Promise<void> {
    return this.declare(this.running.add(part), ending);
  }

  /** Stops tracking a part whose ending the store has. */
  release(minion: string, jid: string, ending: Ending): RunningPart | undefined {
    const part = this.running.remove(minion, jid);
    part?.stopWaiting();
    part?.tell(ending, true);
    return part;
  }
}
