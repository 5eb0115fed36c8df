import { setMaxListeners } from 'node:events';
import { arrivesWithin, describeError, StopRequest, type Call, type Ending, type StateResult } from '@brine/core';
import type { FunctionReturn, SelfStarted } from '@brine/core';
import { compileTarget } from '@brine/target';
import { ConnectionLostError, fromMinion, type Channel, type JobOffer, type MasterLink } from '@brine/transport';
import type { Minion } from '../minion';
import type { Performer } from '../performer';
import { sendable, sendableResults } from '../sendable';
import type { Courier } from './courier';
import type { Journal } from './journal';
import type { OwnJobs, OwnOrder } from './own-jobs';

const MAX_HELD_JOBS = 4096;
const LONGEST_REASON = 500;
/** A stopping daemon waits this long for a job's next state, and in all less than the 90 s that systemd gives it. */
const STOP_PATIENCE = { quietMs: 5000, wholeMs: 75_000 };

export interface TakerParts {
  readonly minion: Minion;
  readonly link: MasterLink;
  readonly journal: Journal;
  readonly courier: Courier;
  /** Brings grains and pillar up to date, if the grains file has changed. */
  readonly noticeNewGrains: () => Promise<void>;
  readonly ownJobs: OwnJobs;
  /** A job may have changed the schedule. */
  readonly afterJob: () => void;
}

/** Takes a daemon's jobs from offer to ending: each is matched, granted, written down, and only then run. */
export class JobTaker {
  readonly #parts: TakerParts;
  readonly #underWay = new Set<Promise<void>>();
  readonly #interruption = new AbortController();
  #performer: Promise<Performer> | undefined;
  #progressCount = 0;
  #isStopping = false;

  constructor(parts: TakerParts) {
    this.#parts = parts;
    setMaxListeners(MAX_HELD_JOBS, this.#interruption.signal);
  }

  /** An idle minion does not pay for the code that runs jobs. */
  performer(): Promise<Performer> {
    return (this.#performer ??= import('../performer').then(({ Performer }) => new Performer(this.#parts.minion)));
  }

  consider(offer: JobOffer, channel: Channel): Promise<void> {
    return this.#track(() => this.#carryOut(offer, channel));
  }

  /** Runs a job that no master sent, and resolves when it has ended. */
  startOwn(order: OwnOrder): Promise<void> {
    return this.#track(async () => {
      if (this.#isStopping) return;
      const { jid, isKept, untold } = await this.#parts.ownJobs.name(order);
      const ending = await (isKept
        ? this.#runKept(jid, [order.call], untold)
        : this.#run(jid, [order.call]).catch(breakdown));
      this.#parts.ownJobs.noteEnding(order, jid, ending);
    });
  }

  async untilIdle(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  /**
   * Lets jobs go on for as long as they make progress, since one of them may be what restarts this minion. The others
   * are interrupted, and their commands are left to finish.
   */
  async stop(): Promise<void> {
    this.#isStopping = true;
    const allEnd = (): Promise<boolean> => arrivesWithin(STOP_PATIENCE.quietMs, Promise.allSettled(this.#underWay));
    const deadline = performance.now() + STOP_PATIENCE.wholeMs;
    for (let seen = -1; seen < this.#progressCount && performance.now() < deadline;) {
      seen = this.#progressCount;
      if (await allEnd()) return;
    }
    this.#interruption.abort(new StopRequest('the minion was stopped in mid-job', 'leave'));
    await allEnd();
  }

  #track(begin: () => Promise<void>): Promise<void> {
    const work = begin().finally(() => {
      this.#underWay.delete(work);
      this.#parts.afterJob();
    });
    this.#underWay.add(work);
    return work;
  }

  async #carryOut(offer: JobOffer, channel: Channel): Promise<void> {
    await this.#parts.noticeNewGrains();
    const isTaken = await this.#take(offer, channel);
    if (isTaken && !this.#parts.journal.hasTaken(offer.jid)) await this.#runKept(offer.jid, offer.calls);
  }

  async #runKept(jid: string, calls: readonly Call[], untold?: SelfStarted): Promise<Ending> {
    const { minion, link, journal, courier, noticeNewGrains } = this.#parts;
    await journal.start(jid, untold);
    const ending = await this.#run(jid, calls).catch(breakdown);
    await journal.end(jid, ending);
    minion.log.info(`the job ${jid} has ended: ${ending.outcome}`);
    // The next job may be targeted by a grain that this one set.
    if (link.channel) await noticeNewGrains();
    await courier.deliver(jid, link.channel, ending);
    return ending;
  }

  async #take(offer: JobOffer, channel: Channel): Promise<boolean> {
    const { jid } = offer;
    const { log } = this.#parts.minion;
    const hindrance = this.#hindrance();
    const reason = hindrance ?? this.#objectionTo(offer);
    if (reason !== undefined) {
      log.info(`declined the job ${jid}: ${reason}`);
      channel.notify(fromMinion.decline, { jid, reason, isForNow: hindrance !== undefined });
      return false;
    }
    const isGranted = await channel.request(fromMinion.take, { jid, pid: process.pid }).catch((error: unknown) => {
      if (error instanceof ConnectionLostError) return false;
      throw error;
    });
    if (!isGranted) log.info(`the job ${jid} came too late, and does not run`);
    return isGranted;
  }

  #hindrance(): string | undefined {
    if (this.#isStopping) return 'it is stopping';
    return this.#parts.journal.heldCount >= MAX_HELD_JOBS ? `it already holds ${MAX_HELD_JOBS} jobs` : undefined;
  }

  #objectionTo({ jid, target }: JobOffer): string | undefined {
    const { minion, journal } = this.#parts;
    if (journal.hasTaken(jid)) return 'it has already run this job';
    try {
      const matches = compileTarget(target)({ ...minion.facts, pillar: minion.pillar });
      return matches === true ? undefined : 'its own grains and pillar do not match the target';
    } catch (error) {
      return describeError(error).slice(0, LONGEST_REASON);
    }
  }

  async #run(jid: string, calls: readonly Call[]): Promise<Ending> {
    const { minion, journal, link } = this.#parts;
    const { signal } = this.#interruption;
    minion.log.info(`running the job ${jid}: ${calls.map(({ fun }) => fun).join(', ')}`);
    const onResults = (batch: StateResult[], total: number): void => {
      this.#progressCount++;
      const results = journal.hasTaken(jid) && sendableResults(batch);
      if (!results) return;
      journal.addStates(jid, results);
      if (link.channel?.isCongested === false) link.channel.notify(fromMinion.progress, { jid, total, results });
    };
    const onReveal = (result: FunctionReturn): void =>
      link.channel?.notify(fromMinion.reveal, { jid, result: sendable(result) });
    const { result, ...ending } = await (await this.performer()).perform(calls, { jid, signal, onResults, onReveal });
    return { ...ending, result: ending.outcome === 'returned' ? sendable(result) : journal.statesOf(jid) };
  }
}

/** Even a job that Brine itself fails must end, or the operator would wait for ever. */
function breakdown(error: unknown): Ending {
  return { outcome: 'interrupted', reason: `the minion failed in mid-job: ${describeError(error)}` };
}
