import { describeError, nextJid, type Call, type Ending, type Logger } from '@brine/core';
import type { Job, Store } from '@brine/store';
import type { Target } from '@brine/target';
import { ConnectionLostError, fromMaster, type BodyOf, type Channel, type fromMinion } from '@brine/transport';
import type { EventBus } from '../events';
import type { Roster } from '../fleet/roster';
import type { Session } from '../fleet/session';
import { describeEnding, describeStart } from './job-events';
import { RunningPart, type JobWatcher } from './running-part';

/** How long a job that nobody waits for outlasts its minion's connection before it counts as lost. */
const UNWATCHED_PATIENCE_MS = 60_000;
const SHORTEST_PATIENCE_MS = 1000;

const NOT_CONNECTED: Ending = { outcome: 'not connected', reason: 'the job was not sent, and will not run' };

export interface Dispatch {
  readonly job: Omit<Job, 'jid' | 'origin'>;
  readonly target: Target;
  readonly minions: readonly string[];
  readonly missing: readonly string[];
  readonly patienceMs: number;
  readonly watcher: JobWatcher & { started(jid: string): void };
}

/** Stores and sends jobs, and sees to it that every minion's part in each ends in one named outcome. */
export class JobBoard {
  readonly #running = new Map<string, Map<string, RunningPart>>();
  readonly #watchedChannels = new WeakSet<Channel>();
  #latestJid: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly roster: Roster,
    private readonly events: EventBus,
    private readonly log: Logger,
  ) {}

  /** Takes over the parts that were running when the master last stopped. */
  async resume(): Promise<void> {
    this.#latestJid = (await this.store.jobs({ limit: 1 }))[0]?.jid;
    for (const { jid, minion, isLost } of await this.store.openParts()) {
      const part = isLost ? undefined : await this.#revive(jid, minion);
      if (part) this.#awaitMinion(part, 'it has not connected since the master restarted');
    }
  }

  runningParts(): RunningPart[] {
    return [...this.#running.values()].flatMap((parts) => [...parts.values()]);
  }

  /** Resolves once the job is stored and sent. The watcher then hears one ending for each minion. */
  async dispatch({ target, minions, missing, patienceMs, watcher, ...request }: Dispatch): Promise<void> {
    const job: Job = { ...request.job, jid: this.#newJid(), origin: 'master' };
    const recipients = minions.map((minion) => ({ minion, daemon: this.roster.daemonOf(minion) }));
    await this.store.addJob(
      job,
      recipients.map(({ minion, daemon }) => ({ minion, ending: daemon ? undefined : NOT_CONNECTED })),
    );
    watcher.started(job.jid);
    this.events.fire(`salt/job/${job.jid}/new`, () => describeStart(job, minions, missing));
    for (const { minion, daemon } of recipients) {
      if (!daemon) watcher.ended(minion, NOT_CONNECTED);
      else
        void this.#offer(
          new RunningPart(job, minion, Math.max(patienceMs, SHORTEST_PATIENCE_MS), watcher),
          daemon,
          target,
        );
    }
  }

  /** Stores a job that a `salt-call` is about to run on its own host. */
  async register(session: Session, calls: Call[], user: string): Promise<string> {
    const { id, channel } = session;
    const job: Job = { jid: this.#newJid(), calls, target: id, targetType: 'glob', user, origin: 'caller' };
    await this.store.addJob(job, [{ minion: id, ending: undefined }]);
    this.#expectOver(channel, this.#track(new RunningPart(job, id, UNWATCHED_PATIENCE_MS)));
    return job.jid;
  }

  takeProgress(minion: string, { jid, total, results }: BodyOf<typeof fromMinion.progress>): void {
    this.#running.get(minion)?.get(jid)?.addResults(results, total);
  }

  /** Resolves once the ending is stored. One for a part that has ended, or was never this minion's, changes nothing. */
  async takeEnding(minion: string, jid: string, ending: Ending): Promise<void> {
    if (await this.store.updatePart(jid, { minion, ending })) await this.#announce(minion, jid, ending);
  }

  /** Squares the store with the jobs that a daemon says it holds, before that daemon is sent any more. */
  async reconcile({ id, channel }: Session, held: ReadonlySet<string>): Promise<void> {
    const open = (await this.store.openParts(id)).filter(({ origin }) => origin === 'master');
    await Promise.all(
      open.map(async ({ jid, isLost }) => {
        const part = this.#running.get(id)?.get(jid);
        if (held.has(jid)) await this.#markRunning(jid, id, channel);
        else if (!isLost) await this.takeEnding(id, jid, forgottenEnding(part));
      }),
    );
  }

  async #offer(part: RunningPart, { channel }: Session, target: Target): Promise<void> {
    const { job, minion } = this.#track(part);
    if (!channel.isOpen) return this.#end(part, NOT_CONNECTED);
    this.#expectOver(channel, part);
    this.#awaitMinion(part, 'it did not answer');
    try {
      const answer = await channel.request(fromMaster.job, { jid: job.jid, target, calls: [...job.calls] });
      if (answer.kind === 'declined') await this.#end(part, { outcome: 'declined', reason: answer.reason });
      else await this.#markRunning(job.jid, minion, channel, answer.pid);
    } catch (error) {
      // Whether the job arrived is settled when the minion comes back.
      if (!(error instanceof ConnectionLostError))
        await this.#end(part, { outcome: 'declined', reason: describeError(error) });
    }
  }

  /** The minion has shown that it holds the job, perhaps after the job was given up for lost. */
  async #markRunning(jid: string, minion: string, channel: Channel, pid?: number): Promise<void> {
    let part = this.#running.get(minion)?.get(jid);
    if (!part && (await this.store.updatePart(jid, { minion, ending: undefined })))
      part = await this.#revive(jid, minion);
    if (!part) return;
    part.pid ??= pid;
    part.stopWaiting();
    this.#expectOver(channel, part);
  }

  async #revive(jid: string, minion: string): Promise<RunningPart | undefined> {
    const job = await this.store.job(jid);
    return job && this.#track(new RunningPart(job, minion, UNWATCHED_PATIENCE_MS));
  }

  #expectOver(channel: Channel, part: RunningPart): void {
    part.channel = channel;
    if (channel.isOpen && this.#watchedChannels.has(channel)) return;
    this.#watchedChannels.add(channel);
    const { minion } = part;
    void channel.closed.then(({ reason }) => {
      for (const each of this.#running.get(minion)?.values() ?? []) {
        if (each.channel === channel) this.#awaitMinion(each, `it went away in mid-job (${reason})`);
      }
    });
  }

  #awaitMinion(part: RunningPart, reason: string): void {
    part.waitOrGiveUp(reason, (ending) => void this.#end(part, ending));
  }

  /** Ends a part on the master's own word. Whoever waits is told even if the store cannot be written. */
  async #end({ job: { jid }, minion }: RunningPart, ending: Ending): Promise<void> {
    await this.takeEnding(minion, jid, ending).catch((error: unknown) => {
      this.log.error(`cannot store that the job ${jid} on ${minion} is ${ending.outcome}: ${describeError(error)}`);
      return this.#announce(minion, jid, ending);
    });
  }

  async #announce(minion: string, jid: string, ending: Ending): Promise<void> {
    const parts = this.#running.get(minion);
    const part = parts?.get(jid);
    parts?.delete(jid);
    if (parts?.size === 0) this.#running.delete(minion);
    part?.stopWaiting();
    part?.watcher?.ended(minion, ending);

    const { result } = ending;
    const job = result && ending.outcome === 'returned' ? (part?.job ?? (await this.store.job(jid))) : undefined;
    if (job && result) this.events.fire(`salt/job/${jid}/ret/${minion}`, () => describeEnding(job, minion, result));
  }

  #track(part: RunningPart): RunningPart {
    const parts = this.#running.get(part.minion) ?? new Map<string, RunningPart>();
    this.#running.set(part.minion, parts.set(part.job.jid, part));
    return part;
  }

  #newJid(): string {
    this.#latestJid = nextJid(this.#latestJid);
    return this.#latestJid;
  }
}

function forgottenEnding(part: RunningPart | undefined): Ending {
  return part?.pid === undefined
    ? { outcome: 'not connected', reason: 'the job never reached it, and will not run' }
    : { outcome: 'interrupted', reason: 'it took the job, and came back with no record of it' };
}
