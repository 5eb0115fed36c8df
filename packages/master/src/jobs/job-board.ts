import { BrineError, describeError, nextJid, type Call, type Ending, type Logger } from '@brine/core';
import type { Job, OpenPart, Store } from '@brine/store';
import type { Target } from '@brine/target';
import { ConnectionLostError, fromMaster, type BodyOf, type Channel, type fromMinion } from '@brine/transport';
import type { EventBus } from '../events';
import type { Roster } from '../fleet/roster';
import type { Session } from '../fleet/session';
import { describeEnding, describeStart } from './job-events';
import { RunningPart, type JobWatcher } from './running-part';
import { RunningParts } from './running-parts';

/** How long a job that nobody waits for outlasts its minion's connection before it counts as lost. */
const UNWATCHED_PATIENCE_MS = 60_000;
const MAX_RUNNING_A_MINION = 4096;

const NOT_CONNECTED: Ending = { outcome: 'not connected', reason: 'the job was not sent, and will not run' };

export interface Dispatch {
  readonly job: Omit<Job, 'jid' | 'origin'>;
  readonly target: Target;
  /** Tells the minions whether the site's own modules have changed. */
  readonly siteDigest: string | undefined;
  readonly minions: readonly string[];
  readonly missing: readonly string[];
  readonly patienceMs: number;
  readonly watcher: JobWatcher & { started(jid: string): void };
}

/** Stores and sends jobs, and sees to it that every minion's part in each ends in one named outcome. */
export class JobBoard {
  readonly #running = new RunningParts();
  readonly #watchedChannels = new WeakSet<Channel>();
  #latestJid: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly roster: Pick<Roster, 'daemonOf'>,
    private readonly events: EventBus,
    private readonly log: Logger,
  ) {}

  /** Takes over the parts that were running when the master last stopped. */
  async resume(): Promise<void> {
    this.#latestJid = (await this.store.jobs({ limit: 1 }))[0]?.jid;
    for (const { jid, minion, isLost } of await this.store.openParts()) {
      const job = isLost ? undefined : await this.store.job(jid);
      if (job) this.#awaitMinion(this.#trackUnwatched(job, minion), 'it has not connected since the master restarted');
    }
  }

  runningParts(): RunningPart[] {
    return this.#running.all();
  }

  /** Resolves once the job is stored and sent. The watcher then hears one ending for each minion. */
  async dispatch({ target, siteDigest, minions, missing, patienceMs, watcher, ...request }: Dispatch): Promise<void> {
    const job: Job = { ...request.job, jid: this.#newJid(), origin: 'master' };
    const recipients = minions.map((minion) => ({ minion, daemon: this.roster.daemonOf(minion) }));
    await this.store.addJob(
      job,
      recipients.map(({ minion, daemon }) => ({ minion, ending: daemon ? undefined : NOT_CONNECTED })),
    );
    watcher.started(job.jid);
    this.events.fire(`salt/job/${job.jid}/new`, () => describeStart(job, minions, missing));
    for (const { minion, daemon } of recipients) {
      if (daemon)
        void this.#offer(new RunningPart(job, minion, patienceMs, watcher), daemon.channel, { target, siteDigest });
      else watcher.ended(minion, NOT_CONNECTED);
    }
  }

  /** Stores a job that a `salt-call` is about to run on its own host. */
  async register({ id, channel }: Session, calls: Call[], user: string): Promise<string> {
    if (this.#running.of(id).size >= MAX_RUNNING_A_MINION) {
      throw new BrineError(`this minion already runs ${MAX_RUNNING_A_MINION} jobs`);
    }
    const job: Job = { jid: this.#newJid(), calls, target: id, targetType: 'glob', user, origin: 'caller' };
    await this.store.addJob(job, [{ minion: id, ending: undefined }]);
    this.#expectOver(channel, this.#trackUnwatched(job, id));
    return job.jid;
  }

  takeProgress(minion: string, { jid, total, results }: BodyOf<typeof fromMinion.progress>): void {
    this.#running.of(minion).get(jid)?.addResults(results, total);
  }

  /** Resolves once the ending is stored. One for a part that has ended, or was never this minion's, changes nothing. */
  async takeEnding(minion: string, jid: string, ending: Ending): Promise<void> {
    if (await this.store.updatePart(jid, { minion, ending })) await this.#announce(minion, jid, ending);
  }

  /** Squares the store with the jobs that a daemon says it holds, before that daemon is sent any more. */
  async reconcile({ id, channel }: Session, held: ReadonlySet<string>): Promise<void> {
    const open = (await this.store.openParts(id)).filter(({ origin }) => origin === 'master');
    await Promise.all(
      open.map((part) => (held.has(part.jid) ? this.#markRunning(part.jid, id, channel) : this.#endForgotten(part))),
    );
  }

  async #offer(part: RunningPart, channel: Channel, terms: Pick<Dispatch, 'target' | 'siteDigest'>): Promise<void> {
    const { job, minion } = this.#running.add(part);
    if (!channel.isOpen) return this.#end(part, NOT_CONNECTED);
    this.#expectOver(channel, part);
    this.#awaitMinion(part, 'it did not answer');
    let answer;
    try {
      answer = await channel.request(fromMaster.job, { ...terms, jid: job.jid, calls: [...job.calls] });
    } catch (error) {
      // Whether the job arrived is settled when the minion comes back.
      if (error instanceof ConnectionLostError) return;
      return this.#end(part, { outcome: 'declined', reason: describeError(error) });
    }
    if (answer.kind === 'declined') return this.#end(part, { outcome: 'declined', reason: answer.reason });
    await this.#markRunning(job.jid, minion, channel, answer.pid).catch((error: unknown) => {
      this.#complain(part, 'running', error);
    });
  }

  /** The minion has shown that it holds the job, perhaps after the job was given up for lost. */
  async #markRunning(jid: string, minion: string, channel: Channel, pid?: number): Promise<void> {
    let part = this.#running.of(minion).get(jid);
    if (!part) {
      const job = await this.store.job(jid);
      // Nothing is awaited between this write and the tracking, or an ending could slip in and leave the part behind.
      if (!job || !(await this.store.updatePart(jid, { minion, ending: undefined }))) return;
      part = this.#trackUnwatched(job, minion);
    }
    part.pid ??= pid;
    part.stopWaiting();
    this.#expectOver(channel, part);
  }

  /** A minion writes a job down before it runs it, so one that it does not hold never ran, unless its disk was wiped. */
  async #endForgotten({ jid, minion }: OpenPart): Promise<void> {
    const part = this.#running.of(minion).get(jid);
    const result = part ? part.partialResult() : (await this.store.parts(jid, minion))[0]?.ending?.result;
    const ending: Ending =
      result || part?.pid !== undefined
        ? { outcome: 'interrupted', reason: 'it took the job, and came back with no record of it', result }
        : { outcome: 'not connected', reason: 'it came back with no record of the job, which will not run' };
    await this.takeEnding(minion, jid, ending);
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
        if (each.channel === channel) this.#awaitMinion(each, `it went away in mid-job (${reason})`);
      }
    });
  }

  #awaitMinion(part: RunningPart, reason: string): void {
    part.waitOrGiveUp(() => void this.#end(part, { outcome: 'lost', reason, result: part.partialResult() }));
  }

  /** Ends a part on the master's own word. Whoever waits is told even if the store cannot be written. */
  async #end(part: RunningPart, ending: Ending): Promise<void> {
    await this.takeEnding(part.minion, part.job.jid, ending).catch((error: unknown) => {
      this.#complain(part, ending.outcome, error);
      return this.#announce(part.minion, part.job.jid, ending);
    });
  }

  async #announce(minion: string, jid: string, ending: Ending): Promise<void> {
    const part = this.#running.remove(minion, jid);
    part?.stopWaiting();
    part?.watcher?.ended(minion, ending);

    const { outcome, result } = ending;
    if (outcome !== 'returned' || !result) return;
    const job = part?.job ?? (await this.store.job(jid));
    if (job) this.events.fire(`salt/job/${jid}/ret/${minion}`, () => describeEnding(job, minion, result));
  }

  #complain({ job, minion }: RunningPart, state: string, error: unknown): void {
    this.log.error(`cannot store that the job ${job.jid} on ${minion} is ${state}: ${describeError(error)}`);
  }

  #newJid(): string {
    this.#latestJid = nextJid(this.#latestJid);
    return this.#latestJid;
  }
}
