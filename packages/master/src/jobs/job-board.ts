import { BrineError, describeError, encode, nextJid, type Call, type Ending, type Logger } from '@brine/core';
import type { Batch, FunctionReturn } from '@brine/core';
import { THE_MASTER, type Job, type OpenPart, type Store } from '@brine/store';
import type { Target } from '@brine/target';
import { fromMaster, type BodyOf, type Channel, type fromMinion, type JobOffer } from '@brine/transport';
import { AWAITING_TURN, Rollout } from '../batch/rollout';
import { Rollouts } from '../batch/rollouts';
import type { EventBus } from '../events';
import type { Roster } from '../fleet/roster';
import type { Session } from '../fleet/session';
import type { Sources } from '../sources/sources';
import { Endings } from './endings';
import { fireJobStart } from './job-events';
import { RunningPart, type JobWatcher } from './running-part';
import { RunningParts } from './running-parts';
import type { SelfStartedFields } from './self-started';
import { sendInWaves } from './waves';
import { waitingEnding, WaitingJobs } from './waiting-jobs';

/** How long a job that nobody waits for outlasts its minion's connection before it counts as lost. */
const UNWATCHED_PATIENCE_MS = 60_000;
const MAX_RUNNING_A_MINION = 4096;
const STOPPED_WITH_MASTER: Ending = { outcome: 'interrupted', reason: 'the master stopped while it ran' };

export interface BoardParts {
  readonly store: Store;
  readonly roster: Pick<Roster, 'daemonOf'>;
  readonly events: EventBus;
  /** Goes with each offer, and tells the minion whether the site's own modules have changed. */
  readonly siteDigest: (snapshot: string | undefined) => Promise<string | undefined>;
  readonly sources: Pick<Sources, 'stamp'>;
  /** For the offers of jobs that wait. */
  readonly sealingKey: Uint8Array;
  readonly log: Logger;
}

export interface Dispatch {
  readonly job: Omit<Job, 'jid' | 'origin'>;
  /** What the minions get, where `job` has it without its secrets. */
  readonly calls?: readonly Call[];
  readonly target: Target;
  readonly minions: readonly string[];
  readonly missing: readonly string[];
  readonly patienceMs: number;
  readonly batch?: Batch | undefined;
  /** A batch tells these to each minion in its turn, since it may have connected only by then. */
  readonly secrets?: string[];
  /** Stops a batch. */
  readonly signal?: AbortSignal | undefined;
  readonly watcher: JobWatcher & { started(jid: string): void };
}

/**
 * Stores and offers jobs, and sees to it that every minion's part in each ends in one named outcome. A minion begins a
 * job only on the answer to its `take`, so one that has been reported as not connected never runs it after all.
 */
export class JobBoard {
  readonly batches = new Rollouts();
  readonly #parts: BoardParts;
  readonly #running = new RunningParts();
  readonly #endings: Endings;
  readonly #waiting: WaitingJobs;
  readonly #watchedChannels = new WeakSet<Channel>();
  #latestJid: string | undefined;

  constructor(parts: BoardParts) {
    this.#parts = parts;
    this.#endings = new Endings(parts.store, this.#running, parts.events, parts.log);
    this.#waiting = new WaitingJobs(parts, this.#running);
  }

  /** Takes over the parts that were running when the master last stopped. */
  async resume(): Promise<void> {
    const { store } = this.#parts;
    this.#latestJid = (await store.jobs({ limit: 1 }))[0]?.jid;
    const jobs = new Map<string, Job | undefined>();
    for (const { jid, minion } of (await store.openParts()).filter(({ isLost }) => !isLost)) {
      if (!jobs.has(jid)) jobs.set(jid, await store.job(jid));
      const job = jobs.get(jid);
      if (job?.origin === 'runner') await this.#endings.record(minion, jid, STOPPED_WITH_MASTER);
      else if (job)
        this.#awaitMinion(this.#trackUnwatched(job, minion), 'it has not connected since the master restarted');
    }
  }

  runningParts(): RunningPart[] {
    return this.#running.all();
  }

  runningOn(minion: string): ReadonlyMap<string, RunningPart> {
    return this.#running.of(minion);
  }

  /** Resolves once the job is stored and offered. The watcher then hears one ending for each minion. */
  async dispatch(request: Dispatch): Promise<void> {
    const { target, minions, missing, patienceMs, watcher, batch, signal } = request;
    const { store, roster, events } = this.#parts;
    const stamp = this.#parts.sources.stamp(request.job);
    const siteDigest = await this.#parts.siteDigest(stamp.snapshot);
    const job: Job = { jid: this.newJid(), origin: 'master', ...request.job, ...stamp };
    const offer = { jid: job.jid, target, calls: [...(request.calls ?? job.calls)], siteDigest };
    const absent = missedEnding(job, 'the job was not sent');
    const recipients = minions.map((minion) => ({ minion, daemon: roster.daemonOf(minion) }));
    // The part of a job that waits is open only once it is taken, so no restart leaves that in doubt.
    const waits = job.waitsUntil !== undefined;
    const parts = recipients.map(({ minion, daemon }) => ({
      minion,
      ending: batch ? AWAITING_TURN : daemon && !waits ? undefined : absent,
    }));
    await store.addJob(job, parts, waits ? this.#waiting.pack(offer, job.waitsUntil) : undefined).catch(refuseJob);
    watcher.started(job.jid);
    fireJobStart(events, job, minions, missing);
    if (batch) {
      const send = (part: RunningPart, channel: Channel) => this.#sendOffer(this.#openOffer(part, channel), offer);
      const order = { job, minions, batch, patienceMs, watcher, secrets: request.secrets ?? [], offer: send };
      this.batches.start(new Rollout(this.#parts, this.#endings, order), signal);
      return;
    }
    const offered: RunningPart[] = [];
    for (const { minion, daemon } of recipients) {
      const channel = (daemon ?? (waits ? roster.daemonOf(minion) : undefined))?.channel;
      if (channel) offered.push(this.#openOffer(new RunningPart(job, minion, patienceMs, watcher), channel));
      else watcher.ended(minion, absent, true);
    }
    await sendInWaves(offered, (part) => this.#sendOffer(part, offer));
  }

  /** Stores a job that a `salt-call`, or with `more` a daemon, is about to run on its own host. */
  async register({ id, channel }: Session, calls: Call[], user: string, more?: SelfStartedFields): Promise<string> {
    const heldBytes = encode({ calls, more }).length;
    if (this.#running.of(id).size >= MAX_RUNNING_A_MINION || heldBytes > this.#running.roomFor(id)) {
      throw new BrineError('this minion already runs as many jobs as the master will hold for it');
    }
    const request = { calls, target: id, targetType: 'glob', user, ...this.#parts.sources.stamp({ calls }) };
    const job: Job = { ...request, jid: this.newJid(), origin: 'caller', ...more };
    // Counted before it is stored, or many that arrive together would all find room.
    const part = Object.assign(this.#trackUnwatched(job, id), { heldBytes });
    await this.#parts.store.addJob(job, [{ minion: id, ending: undefined }]).catch((error: unknown) => {
      this.#running.remove(id, job.jid);
      refuseJob(error);
    });
    this.#expectOver(channel, part);
    return job.jid;
  }

  /** Stores a job that a daemon ran while the master was away. It gets a new id, so it cannot touch any other job. */
  async takeEnded(minion: string, request: Omit<Job, 'jid'> & { ownJid: string }, ending: Ending): Promise<void> {
    const job = { ...request, jid: this.newJid() };
    if (await this.#parts.store.addEndedJob(job, { minion, ending })) this.#endings.announce(job, minion, ending);
  }

  /** Stores a job that the master is about to run itself. */
  async registerOwn(
    request: Pick<Job, 'calls' | 'user' | 'startedBy' | 'parentJid' | 'notes' | 'snapshot'>,
  ): Promise<Job> {
    const stamp = this.#parts.sources.stamp(request);
    const job: Job = {
      ...request,
      ...stamp,
      jid: this.newJid(),
      target: THE_MASTER,
      targetType: 'list',
      origin: 'runner',
    };
    await this.#parts.store.addJob(job, [{ minion: THE_MASTER, ending: undefined }]).catch(refuseJob);
    return job;
  }

  /** Whether the minion may begin a job that it was offered. For one part, the answer is yes at most once. */
  async grant(session: Session, jid: string, pid: number): Promise<boolean> {
    const part = await this.#settleOffer(session, jid);
    if (part) part.pid = pid;
    return part !== undefined;
  }

  async takeRefusal(session: Session, { jid, reason, isForNow }: BodyOf<typeof fromMinion.decline>): Promise<void> {
    const offered = this.#running.of(session.id).get(jid);
    // A job that waits goes on waiting for a minion that is only stopping or full.
    if (isForNow && (!offered || offered.job.waitsUntil !== undefined)) {
      if (offered?.isOffered) this.#withdraw(offered, reason);
      return;
    }
    const part = await this.#settleOffer(session, jid);
    if (!part) return;
    await this.#endings.declare(part, { outcome: 'declined', reason });
    if (part.job.waitsUntil !== undefined) await this.offerWaiting(session.id);
  }

  takeProgress(
    minion: string,
    progress: BodyOf<typeof fromMinion.progress>,
    bytes: Uint8Array = encode(progress),
  ): void {
    this.#running.of(minion).get(progress.jid)?.addResults(progress, bytes, this.#running.roomFor(minion));
  }

  takeRevealed(minion: string, jid: string, result: FunctionReturn): void {
    this.#running.of(minion).get(jid)?.reveal(result);
  }

  /** Resolves once the ending is stored. One for a part that has ended, or was never this minion's, changes nothing. */
  async takeEnding(minion: string, jid: string, ending: Ending): Promise<void> {
    const job = await this.#endings.record(minion, jid, ending);
    if (job?.waitsUntil !== undefined) await this.offerWaiting(minion);
  }

  /** Squares the store with the jobs that a daemon says it holds, before that daemon is offered any more. */
  async reconcile({ id, channel }: Session, held: ReadonlySet<string>): Promise<void> {
    const open = (await this.#parts.store.openParts(id)).filter(({ origin }) => origin !== 'caller');
    const settled = open.map((part) =>
      held.has(part.jid) ? this.#markRunning(part, channel) : this.#endForgotten(part),
    );
    // With a full disk the minion still joins, and what could not be stored is settled when it next does.
    await Promise.all(settled).catch((error: unknown) => {
      this.#parts.log.error(`cannot store which jobs ${id} holds: ${describeError(error)}`);
    });
  }

  offerWaiting(minion: string): Promise<void> {
    return this.#waiting.offerNext(minion);
  }

  #openOffer(part: RunningPart, channel: Channel): RunningPart {
    this.#running.add(part).isOffered = true;
    this.#expectOver(channel, part);
    return part;
  }

  #sendOffer(part: RunningPart, offer: JobOffer): void {
    // The minion may have gone, or come back, while the offer waited for its turn.
    if (!part.isOffered || this.#running.of(part.minion).get(offer.jid) !== part) return;
    part.waitOrGiveUp(() => this.#withdraw(part, 'it did not answer the job in time'));
    part.channel?.notify(fromMaster.job, offer);
  }

  #withdraw(part: RunningPart, why: string): void {
    part.isOffered = false;
    const ending = missedEnding(part.job, why);
    part.stopWaiting();
    if (part.job.waitsUntil === undefined) {
      void this.#endings.declare(part, ending);
      return;
    }
    this.#endings.release(part.minion, part.job.jid, ending);
    this.#waiting.offerLater(part.minion);
  }

  /** The part, if its offer still stands. It then stands no longer. */
  async #settleOffer({ id, role, channel }: Session, jid: string): Promise<RunningPart | undefined> {
    const { store } = this.#parts;
    const known = this.#running.of(id).get(jid);
    if (role !== 'daemon' || (known && !known.isOffered)) return undefined;
    const job = known?.job ?? (await store.job(jid));
    if (!job || (!known && job.waitsUntil === undefined)) return undefined;
    if (known) known.isOffered = false;
    known?.stopWaiting();
    const isOpen =
      job.waitsUntil === undefined || (await store.claimOffer({ jid, minion: id }, Date.now()).catch(() => false));
    if (!isOpen) {
      if (known) this.#withdraw(known, 'the offer was over');
      return undefined;
    }
    const part = known ?? this.#trackUnwatched(job, id);
    this.#expectOver(channel, part);
    return part;
  }

  /** The minion has shown that it holds the job, perhaps after the job was given up for lost. */
  async #markRunning({ jid, minion }: OpenPart, channel: Channel): Promise<void> {
    const { store } = this.#parts;
    let part = this.#running.of(minion).get(jid);
    if (!part) {
      const job = await store.job(jid);
      // Nothing is awaited between this write and the tracking, or an ending could slip in and leave the part behind.
      if (!job || !(await store.updatePart(jid, { minion, ending: undefined }))) return;
      part = this.#trackUnwatched(job, minion);
    }
    part.stopWaiting();
    this.#expectOver(channel, part);
  }

  /** A minion writes a job down before it runs it, so one that it does not hold never ran, unless its disk was wiped. */
  async #endForgotten({ jid, minion, isLost }: OpenPart): Promise<void> {
    const { store } = this.#parts;
    const part = this.#running.of(minion).get(jid);
    const result = part ? part.partialResult() : (await store.part({ jid, minion }))?.ending?.result;
    const job = part?.job ?? (await store.job(jid));
    const mayHaveBegun = result !== undefined || isLost || part?.pid !== undefined || job?.waitsUntil !== undefined;
    const ending: Ending = mayHaveBegun
      ? { outcome: 'interrupted', reason: 'it may have begun the job, and came back with no record of it', result }
      : { outcome: 'not connected', reason: 'it came back with no record of the job, which will not run' };
    await this.#endings.record(minion, jid, ending);
  }

  #trackUnwatched(job: Job, minion: string): RunningPart {
    return this.#running.add(new RunningPart(job, minion, UNWATCHED_PATIENCE_MS));
  }

  #expectOver(channel: Channel, part: RunningPart): void {
    part.channel = channel;
    if (channel.isOpen && this.#watchedChannels.has(channel)) return;
    this.#watchedChannels.add(channel);
    const { minion } = part;
    void channel.closed.then(({ reason }) => {
      for (const each of this.#running.of(minion).values()) {
        if (each.channel !== channel) continue;
        if (each.isOffered) this.#withdraw(each, 'it went away as the job was sent');
        else this.#awaitMinion(each, `it went away in mid-job (${reason})`);
      }
    });
  }

  #awaitMinion(part: RunningPart, reason: string): void {
    part.waitOrGiveUp(
      () => void this.#endings.declare(part, { outcome: 'lost', reason, result: part.partialResult() }),
    );
  }

  newJid(): string {
    this.#latestJid = nextJid(this.#latestJid);
    return this.#latestJid;
  }
}

function missedEnding({ waitsUntil }: Job, why: string): Ending {
  if (waitsUntil !== undefined) return waitingEnding(waitsUntil);
  return { outcome: 'not connected', reason: `${why}, so it will not run` };
}

function refuseJob(cause: unknown): never {
  throw new BrineError(`the job was refused, and runs nowhere: ${describeError(cause)}`, { cause });
}
