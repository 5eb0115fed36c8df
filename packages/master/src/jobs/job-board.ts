import { BrineError, describeError, encode, type Call, type Ending, type Logger } from '@brine/core';
import type { Batch, FunctionReturn } from '@brine/core';
import { THE_MASTER, WriteInDoubtError, type Job, type Store } from '@brine/store';
import type { Target } from '@brine/target';
import type { BodyOf, Channel, fromMinion, JobOffer } from '@brine/transport';
import { AWAITING_TURN, Rollout } from '../batch/rollout';
import { Rollouts } from '../batch/rollouts';
import type { Cluster } from '../cluster/cluster';
import type { EventBus } from '../events';
import type { Roster } from '../fleet/roster';
import type { Session } from '../fleet/session';
import type { Sources } from '../sources/sources';
import { Endings, missedEnding } from './endings';
import { fireJobStart } from './job-events';
import { PartWatch } from './part-watch';
import { Reconciler } from './reconciler';
import { RunningPart, type JobWatcher } from './running-part';
import { RunningParts } from './running-parts';
import type { SelfStartedFields } from './self-started';
import type { SharedJobs } from './shared-jobs';
import { sendInWaves } from './waves';
import { WaitingJobs } from './waiting-jobs';

const MAX_RUNNING_A_MINION = 4096;
const STOPPED_WITH_MASTER: Ending = { outcome: 'interrupted', reason: 'the master stopped while it ran' };

export interface BoardParts {
  readonly store: Store;
  readonly roster: Pick<Roster, 'daemonOf' | 'isConnected'>;
  readonly cluster: Pick<Cluster, 'now' | 'jidAfter' | 'catchUp' | 'assertSeated'>;
  readonly shared?: SharedJobs | undefined;
  readonly events: EventBus;
  /** Goes with each offer, and tells the minion whether the site's own modules have changed. */
  readonly siteDigest: (snapshot: string | undefined) => Promise<string | undefined>;
  readonly sources: Pick<Sources, 'stamp' | 'share'>;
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

/** A job that another master has stored, for minions that are connected to this one. */
export interface RelayedJob {
  readonly job: Job;
  readonly offer: JobOffer;
  readonly minions: readonly string[];
  readonly secrets: string[];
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
  readonly #watch: PartWatch;
  readonly #reconciler: Reconciler;
  #latestJid: string | undefined;

  constructor(parts: BoardParts) {
    this.#parts = parts;
    this.#endings = new Endings(parts.store, this.#running, parts.events, parts.log, parts.shared);
    this.#waiting = new WaitingJobs(parts, this.#running);
    this.#watch = new PartWatch(this.#running, this.#endings, this.#waiting, parts.shared);
    this.#reconciler = new Reconciler(parts, this.#running, this.#endings, this.#watch);
  }

  /** Takes over the parts that were running when the master last stopped. */
  async resume(): Promise<void> {
    const { store, shared } = this.#parts;
    this.#latestJid = (await store.jobs({ limit: 1 }))[0]?.jid;
    // In a cluster they go to whichever master their minion comes back to.
    if (shared) return;
    const jobs = new Map<string, Job | undefined>();
    for (const { jid, minion } of (await store.openParts()).filter(({ isLost }) => !isLost)) {
      if (!jobs.has(jid)) jobs.set(jid, await store.job(jid));
      const job = jobs.get(jid);
      if (job?.origin === 'runner') await this.#endings.record(minion, jid, STOPPED_WITH_MASTER);
      else if (job)
        this.#watch.awaitMinion(this.#watch.track(job, minion), 'it has not connected since the master restarted');
    }
  }

  /** What still runs is left open in the store, for the master that its minion comes to next. */
  close(): void {
    for (const part of this.#running.all()) part.stopWaiting();
  }

  runningParts(): RunningPart[] {
    return this.#running.all();
  }

  runningOn(minion: string): ReadonlyMap<string, RunningPart> {
    return this.#running.of(minion);
  }

  /** Resolves once the job is stored and offered. The watcher then hears one ending for each minion. */
  async dispatch(request: Dispatch): Promise<void> {
    const { target, minions, missing, patienceMs, watcher, batch, signal, secrets = [] } = request;
    const { store, roster, events, shared } = this.#parts;
    const stamp = { ...this.#parts.sources.stamp(request.job), ...refusing(() => shared?.stamp(patienceMs)) };
    const siteDigest = await this.#parts.siteDigest(stamp.snapshot);
    if (shared) await this.#parts.sources.share(stamp.snapshot).catch(refuseJob);
    const job: Job = { jid: this.newJid(), origin: 'master', ...request.job, ...stamp };
    const offer = { jid: job.jid, target, calls: [...(request.calls ?? job.calls)], siteDigest };
    const absent = missedEnding(job, 'the job was not sent');
    const recipients = minions.map((minion) => ({
      minion,
      daemon: roster.daemonOf(minion),
      isConnected: roster.isConnected(minion),
    }));
    // The part of a job that waits is open only once it is taken, so no restart leaves that in doubt.
    const waits = job.waitsUntil !== undefined;
    const parts = recipients.map(({ minion, isConnected }) => ({
      minion,
      ending: batch ? AWAITING_TURN : isConnected && !waits ? undefined : absent,
    }));
    await store
      .addJob(job, parts, waits ? this.#waiting.pack(offer, job.waitsUntil) : undefined)
      .catch((cause: unknown) =>
        waits && cause instanceof WriteInDoubtError ? doubtJob(job, cause) : refuseJob(cause),
      );
    watcher.started(job.jid);
    fireJobStart(events, job, minions, missing);
    if (batch) {
      const send = (part: RunningPart, channel: Channel | undefined): void => {
        if (channel) this.#watch.sendOffer(this.#watch.openOffer(part, channel), offer);
        else shared?.handOver([part], offer, secrets);
      };
      const order = { job, minions, batch, patienceMs, watcher, secrets, offer: send };
      this.batches.start(new Rollout(this.#parts, this.#endings, order), signal);
      return;
    }
    const [here, elsewhere]: [RunningPart[], RunningPart[]] = [[], []];
    for (const { minion, daemon, isConnected } of recipients) {
      const channel = (daemon ?? (waits ? roster.daemonOf(minion) : undefined))?.channel;
      if (channel) here.push(this.#watch.openOffer(new RunningPart(job, minion, patienceMs, watcher), channel));
      else if (isConnected) elsewhere.push(new RunningPart(job, minion, patienceMs, watcher));
      else watcher.ended(minion, absent, true);
    }
    shared?.handOver(elsewhere, offer, secrets);
    await sendInWaves(here, (part) => this.#watch.sendOffer(part, offer));
  }

  /** Offers the job to those of the minions whose parts `takeOver` makes this master's, and gives them. */
  async offerForPeer(
    { job, offer, minions, secrets }: RelayedJob,
    takeOver: (minions: string[]) => Promise<string[]>,
  ): Promise<string[]> {
    const { roster, shared } = this.#parts;
    const daemons = minions.flatMap((minion) => roster.daemonOf(minion) ?? []);
    const taken = new Set(await takeOver(daemons.map(({ id }) => id)));
    const [patienceMs, watcher] = [job.patienceMs ?? 0, shared?.watcherOf(job)];
    const offered: RunningPart[] = [];
    for (const daemon of daemons.filter(({ id }) => taken.has(id))) {
      // A job that waits may have found its own way to the minion.
      if (this.#running.of(daemon.id).has(job.jid)) continue;
      daemon.tellSecrets(secrets);
      offered.push(this.#watch.openOffer(new RunningPart(job, daemon.id, patienceMs, watcher), daemon.channel));
    }
    void sendInWaves(offered, (part) => this.#watch.sendOffer(part, offer));
    return [...taken];
  }

  /** The minion's daemon has taken its jobs to another master. An offer that it never took is still this one's to end. */
  surrender(minion: string): void {
    for (const { job, isOffered } of [...this.#running.of(minion).values()]) {
      if (job.origin !== 'caller' && !isOffered) this.#endings.surrender(minion, job.jid);
    }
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
    const part = Object.assign(this.#watch.track(job, id), { heldBytes });
    await this.#parts.store.addJob(job, [{ minion: id, ending: undefined }]).catch((error: unknown) => {
      this.#running.remove(id, job.jid);
      refuseJob(error);
    });
    this.#watch.expectOver(channel, part);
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
      if (offered?.isOffered) this.#watch.withdraw(offered, reason);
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

  /** For each daemon that connects, before it says which jobs it holds. */
  async expect(daemon: Session): Promise<void> {
    await this.#parts.shared?.expect(daemon);
  }

  reconcile(daemon: Session, held: ReadonlySet<string>): Promise<void> {
    return this.#reconciler.reconcile(daemon, held);
  }

  offerWaiting(minion: string): Promise<void> {
    return this.#waiting.offerNext(minion);
  }

  /** The part, if its offer still stands. It then stands no longer. */
  async #settleOffer({ id, role, channel }: Session, jid: string): Promise<RunningPart | undefined> {
    const { store, cluster } = this.#parts;
    const known = this.#running.of(id).get(jid);
    if (role !== 'daemon' || (known && !known.isOffered)) return undefined;
    const job = known?.job ?? (await store.job(jid));
    if (!job || (!known && job.waitsUntil === undefined)) return undefined;
    if (known) known.isOffered = false;
    known?.stopWaiting();
    const isOpen =
      job.waitsUntil === undefined || (await store.claimOffer({ jid, minion: id }, cluster.now()).catch(() => false));
    if (!isOpen) {
      if (known) this.#watch.withdraw(known, 'the offer was over');
      return undefined;
    }
    const part = known ?? this.#watch.track(job, id);
    this.#watch.expectOver(channel, part);
    return part;
  }

  newJid(): string {
    this.#latestJid = this.#parts.cluster.jidAfter(this.#latestJid);
    return this.#latestJid;
  }
}

function refusing<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    return refuseJob(error);
  }
}

function refuseJob(cause: unknown): never {
  throw new BrineError(`the job was refused, and runs nowhere: ${describeError(cause)}`, { cause });
}

/** A commit may outlive the connection that asked for it, and any master then offers a job that waits. */
function doubtJob({ jid }: Job, cause: unknown): never {
  throw new BrineError(
    `the store failed as it took the job: ${describeError(cause)}. If it was stored, it waits as ${jid}`,
    { cause },
  );
}
