import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Ending, type Logger } from '@brine/core';
import type { Job, Store } from '@brine/store';
import type { EventBus } from '../events';
import { describeEnding } from './job-events';
import type { RunningPart } from './running-part';
import type { RunningParts } from './running-parts';
import type { SharedJobs } from './shared-jobs';
import { waitingEnding } from './waiting-jobs';

const RETRY_MS = 5000;

/** For a part whose minion never got the job. */
export function missedEnding({ waitsUntil }: Job, why: string): Ending {
  if (waitsUntil !== undefined) return waitingEnding(waitsUntil);
  return { outcome: 'not connected', reason: `${why}, so it will not run` };
}

/** Stores how parts end, and tells whoever waits. They are told even when the store cannot be written. */
export class Endings {
  constructor(
    private readonly store: Store,
    private readonly running: RunningParts,
    private readonly events: EventBus,
    private readonly log: Logger,
    private readonly shared?: SharedJobs,
  ) {}

  /** Resolves once a minion's own ending is stored, with its job. One for a part that is not open changes nothing. */
  record(minion: string, jid: string, ending: Ending): Promise<Job | undefined> {
    return this.#settle(minion, jid, ending, this.store.updatePart(jid, { minion, ending }), true);
  }

  /** As `record`, on the master's own word, which counts only while it holds the part. */
  recordOwn(minion: string, jid: string, ending: Ending): Promise<Job | undefined> {
    // In a cluster, only the store knows whether the part has gone on under another master.
    return this.#settle(minion, jid, ending, this.store.declarePart(jid, { minion, ending }), !this.shared);
  }

  async #settle(
    minion: string,
    jid: string,
    ending: Ending,
    write: Promise<boolean>,
    isSure: boolean,
  ): Promise<Job | undefined> {
    const wasOpen = await write.catch((error: unknown) => {
      if (isSure) this.running.of(minion).get(jid)?.tell(ending, false);
      throw error;
    });
    if (!wasOpen) {
      this.surrender(minion, jid);
      return undefined;
    }
    const part = this.release(minion, jid, ending);
    const job = part?.job ?? (await this.store.job(jid));
    if (!job) return undefined;
    if (!part) this.shared?.watcherOf(job)?.ended(minion, ending, true);
    this.announce(job, minion, ending);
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
        if (!(await this.recordOwn(minion, job.jid, ending))) this.release(minion, job.jid, ending);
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

  /** In a cluster: stops tracking a part that is no longer this master's to end. */
  surrender(minion: string, jid: string): void {
    if (!this.shared) return;
    const part = this.running.remove(minion, jid);
    part?.stopWaiting();
    if (part) this.shared.follow(part);
  }

  /** Stops tracking a part whose ending the store has. */
  release(minion: string, jid: string, ending: Ending): RunningPart | undefined {
    const part = this.running.remove(minion, jid);
    part?.stopWaiting();
    part?.tell(ending, true);
    return part;
  }
}
