import { arrivesWithin, BrineError, describeError, type Call, type StateResult } from '@brine/core';
import { compileTarget } from '@brine/target';
import { answer, ConnectionLostError, fromMaster, fromMinion, hear, routes } from '@brine/transport';
import type { Channel, JobAnswer, JobOffer, MasterLink } from '@brine/transport';
import { HostLock } from '../host-lock';
import { Minion, type MinionSetup } from '../minion';
import type { Performer } from '../performer';
import { areSendable, sendable } from '../sendable';
import { linkToMaster } from '../upstream/link';
import { RemoteUpstream } from '../upstream/remote';
import { withLocalTree, type Upstream } from '../upstream/upstream';
import { Journal } from './journal';

const MAX_HELD_JOBS = 4096;
const UPKEEP_MS = 10_000;
const STOP_PATIENCE_MS = 5000;

/** `salt-minion`: takes jobs from the master, runs each once, and holds its ending until the master has stored it. */
export class MinionDaemon {
  readonly #minion: Minion;
  readonly #link: MasterLink;
  readonly #remote: RemoteUpstream;
  readonly #journal: Journal;
  readonly #hasOwnPillar: boolean;
  readonly #releaseLock: () => void;
  readonly #running = new Set<Promise<void>>();
  readonly #beingDelivered = new Set<string>();
  readonly #interruption = new AbortController();
  readonly #upkeep = setInterval(() => void this.#keepUp(), UPKEEP_MS);
  #performer: Promise<Performer> | undefined;
  #isStopping = false;

  private constructor(setup: MinionSetup, releaseLock: () => void, local: Upstream | undefined) {
    const { settings } = setup.config;
    this.#releaseLock = releaseLock;
    this.#journal = new Journal(settings.cachedir, setup.log);
    this.#link = linkToMaster(settings, 'daemon', setup.log, (channel) => this.#join(channel));
    this.#remote = new RemoteUpstream(this.#link, settings.cachedir);
    this.#minion = new Minion(setup, local ? withLocalTree(this.#remote, local) : this.#remote);
    this.#hasOwnPillar = local !== undefined;
  }

  static async start(setup: MinionSetup): Promise<MinionDaemon> {
    const { settings } = setup.config;
    const { cachedir } = settings;
    const lock = await new HostLock(cachedir, 'daemon').acquire({ jid: '', fun: 'salt-minion' }, () => false);
    if ('heldBy' in lock)
      throw new BrineError(`another minion already uses ${cachedir}: its PID is ${lock.heldBy.pid}`);
    const local =
      settings.file_client === 'local'
        ? new (await import('../upstream/local')).LocalUpstream(settings, setup.log)
        : undefined;
    const daemon = new MinionDaemon(setup, lock.release, local);
    await daemon.#minion.readGrains();
    void daemon.#link.keepConnected();
    return daemon;
  }

  /** Gives running jobs a few seconds to end, and interrupts those that do not. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    clearInterval(this.#upkeep);
    await arrivesWithin(STOP_PATIENCE_MS, Promise.all(this.#running));
    this.#interruption.abort(new BrineError('the minion was stopped in mid-job'));
    await arrivesWithin(STOP_PATIENCE_MS, Promise.all(this.#running));
    this.#link.close();
    this.#releaseLock();
  }

  async #join(channel: Channel): Promise<void> {
    const served = routes<unknown>(
      answer(fromMaster.job, (offer) => this.#consider(offer)),
      answer(fromMaster.probe, () => null),
      hear(fromMaster.refresh, () => this.#minion.refresh(this.#interruption.signal)),
      this.#remote.hostCalls,
    );
    channel.serve(served, null);
    const { facts, upstream } = this.#minion;
    const pillar = await channel.request(fromMinion.announce, { grains: facts.grains, opts: facts.opts });
    this.#minion.pillar = this.#hasOwnPillar ? await upstream.pillar(facts, {}, this.#interruption.signal) : pillar;
    await channel.request(fromMinion.report, { jids: this.#journal.jids });
    for (const jid of this.#journal.jids) void this.#deliver(jid, channel);
  }

  async #consider({ jid, target, calls }: JobOffer): Promise<JobAnswer> {
    const taken = { kind: 'taken', pid: process.pid } as const;
    if (this.#minion.hasGrainsFileChanged) await this.#refresh();
    if (this.#journal.has(jid)) return taken;
    const reason = this.#objectionTo(target);
    if (reason !== undefined) {
      this.#minion.log.info(`declined the job ${jid}: ${reason}`);
      return { kind: 'declined', reason };
    }
    const recorded = this.#journal.start(jid);
    const run = recorded.then(() => this.#run(jid, calls)).finally(() => this.#running.delete(run));
    this.#running.add(run);
    await recorded;
    return taken;
  }

  #objectionTo(target: JobOffer['target']): string | undefined {
    if (this.#isStopping) return 'it is stopping';
    if (this.#journal.jids.length >= MAX_HELD_JOBS) return `it already holds ${MAX_HELD_JOBS} jobs`;
    const matches = compileTarget(target)({ ...this.#minion.facts, pillar: this.#minion.pillar });
    return matches === true ? undefined : 'its own grains and pillar do not match the target';
  }

  async #run(jid: string, calls: readonly Call[]): Promise<void> {
    const { signal } = this.#interruption;
    this.#minion.log.info(`running the job ${jid}: ${calls.map(({ fun }) => fun).join(', ')}`);
    // An idle minion does not pay for the code that runs jobs.
    this.#performer ??= import('../performer').then(({ Performer }) => new Performer(this.#minion));
    const onResults = (results: StateResult[], total: number): void => {
      if (!areSendable(results)) return;
      this.#journal.addStates(jid, results);
      this.#link.channel?.notify(fromMinion.progress, { jid, total, results });
    };
    const result = sendable(await (await this.#performer).perform(calls, { jid, signal, onResults }));
    const interruption = signal.aborted && this.#journal.interruption(jid, describeError(signal.reason));
    // The next job may be targeted by a grain that this one set.
    if (this.#link.channel && this.#minion.hasGrainsFileChanged) await this.#refresh();
    await this.#journal.end(jid, interruption || { outcome: 'returned', result });
    await this.#deliver(jid);
  }

  async #deliver(jid: string, channel = this.#link.channel): Promise<void> {
    const ending = this.#beingDelivered.has(jid) ? undefined : this.#journal.endingOf(jid);
    if (!channel || !ending) return;
    this.#beingDelivered.add(jid);
    try {
      await channel.request(fromMinion.end, { jid, ending });
      this.#journal.confirm(jid);
    } catch (error) {
      if (!(error instanceof ConnectionLostError)) {
        this.#minion.log.warn(`the master has not stored the return of ${jid}, which is kept: ${describeError(error)}`);
      }
    } finally {
      this.#beingDelivered.delete(jid);
    }
  }

  async #keepUp(): Promise<void> {
    if (!this.#link.channel) return;
    if (this.#minion.hasGrainsFileChanged) await this.#refresh();
    for (const jid of this.#journal.jids) await this.#deliver(jid);
  }

  async #refresh(): Promise<void> {
    await this.#minion.refresh(this.#interruption.signal).catch((error: unknown) => {
      this.#minion.log.error(`cannot refresh the grains and pillar, so the old ones stay: ${describeError(error)}`);
    });
  }
}
