import { arrivesWithin, BrineError, describeError, type Call, type Ending, type StateResult } from '@brine/core';
import { compileTarget } from '@brine/target';
import { answer, fromMaster, fromMinion, hear, routes } from '@brine/transport';
import type { Channel, JobAnswer, JobOffer, MasterLink } from '@brine/transport';
import { HostLock } from '../host-lock';
import { Minion, type MinionSetup } from '../minion';
import type { Performer } from '../performer';
import { areSendable, sendable } from '../sendable';
import { linkToMaster } from '../upstream/link';
import { RemoteUpstream } from '../upstream/remote';
import { withLocalTree, type Upstream } from '../upstream/upstream';
import { Courier } from './courier';
import { Journal } from './journal';

const MAX_HELD_JOBS = 4096;
const UPKEEP_MS = 10_000;
const STOP_PATIENCE_MS = 5000;

const TOO_LATE: Ending = {
  outcome: 'not connected',
  reason: 'the link was lost as the job arrived, so it did not run',
};

/** `salt-minion`: takes jobs from the master, runs each once, and holds its ending until the master has stored it. */
export class MinionDaemon {
  readonly #minion: Minion;
  readonly #link: MasterLink;
  readonly #remote: RemoteUpstream;
  readonly #journal: Journal;
  readonly #hasOwnPillar: boolean;
  readonly #releaseLock: () => void;
  readonly #running = new Set<Promise<void>>();
  readonly #courier: Courier;
  readonly #interruption = new AbortController();
  #upkeep: NodeJS.Timeout | undefined;
  #performer: Promise<Performer> | undefined;
  #isStopping = false;

  private constructor(setup: MinionSetup, releaseLock: () => void, local: Upstream | undefined) {
    const { settings } = setup.config;
    this.#releaseLock = releaseLock;
    this.#journal = new Journal(settings.cachedir, setup.log);
    this.#link = linkToMaster(settings, 'daemon', setup.log, (channel) => this.#join(channel));
    this.#remote = new RemoteUpstream(this.#link, settings.cachedir, setup.log);
    this.#minion = new Minion(setup, local ? withLocalTree(this.#remote, local) : this.#remote);
    this.#hasOwnPillar = local !== undefined;
    this.#courier = new Courier(this.#journal, setup.log);
  }

  static async start(setup: MinionSetup): Promise<MinionDaemon> {
    const { cachedir } = setup.config.settings;
    const lock = await new HostLock(cachedir, 'daemon').acquire({ jid: '', fun: 'salt-minion' }, () => false);
    if ('heldBy' in lock) {
      throw new BrineError(`another minion already uses ${cachedir}: its PID is ${lock.heldBy.pid}`);
    }
    try {
      const daemon = new MinionDaemon(setup, lock.release, await ownTreeOf(setup));
      await daemon.#connect();
      return daemon;
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Gives running jobs a few seconds to end, and interrupts those that do not. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    clearInterval(this.#upkeep);
    await arrivesWithin(STOP_PATIENCE_MS, Promise.all(this.#running));
    this.#interruption.abort(new BrineError('the minion was stopped in mid-job'));
    await arrivesWithin(STOP_PATIENCE_MS, Promise.all(this.#running));
    this.#link.close();
    this.#journal.close();
    this.#releaseLock();
  }

  async #connect(): Promise<void> {
    await this.#minion.readGrains();
    this.#upkeep = setInterval(() => void this.#keepUp(), UPKEEP_MS);
    void this.#link.keepConnected();
  }

  async #join(channel: Channel): Promise<void> {
    const served = routes<unknown>(
      answer(fromMaster.job, (offer) => this.#consider(offer, channel)),
      answer(fromMaster.probe, () => null),
      hear(fromMaster.refresh, () => this.#minion.refresh(this.#interruption.signal)),
      this.#remote.hostCalls,
      answer(fromMaster.slowGrains, (names) => this.#minion.lookUp(names)),
    );
    channel.serve(served, null);
    const { upstream } = this.#minion;
    const { signal } = this.#interruption;
    const site = await (this.#hasOwnPillar ? upstream.site(signal) : this.#remote.siteFeed.over(channel));
    await this.#minion.adoptSiteGrains(site, signal);
    const { facts } = this.#minion;
    const pillar = await channel.request(fromMinion.announce, { grains: facts.grains, opts: facts.opts });
    this.#minion.pillar = this.#hasOwnPillar ? await upstream.pillar(facts, {}, signal) : pillar;
    await channel.request(fromMinion.report, { jids: this.#journal.jids });
    void this.#courier.deliverAll(channel);
  }

  async #consider({ jid, target, calls, siteDigest }: JobOffer, channel: Channel): Promise<JobAnswer> {
    this.#remote.siteFeed.expect(siteDigest);
    const taken = { kind: 'taken', pid: process.pid } as const;
    await this.#noticeNewGrains();
    if (this.#journal.has(jid)) return taken;
    const reason = this.#objectionTo(target);
    if (reason !== undefined) {
      this.#minion.log.info(`declined the job ${jid}: ${reason}`);
      return { kind: 'declined', reason };
    }
    const recorded = this.#journal.start(jid);
    const run = recorded.then(() => this.#carryOut(jid, calls, channel)).finally(() => this.#running.delete(run));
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

  async #carryOut(jid: string, calls: readonly Call[], offeredOver: Channel): Promise<void> {
    // The master may have told the operator that the job will not run, or it may have waited for hours in a paused host.
    const ending = offeredOver.isOpen ? await this.#run(jid, calls).catch(breakdown) : TOO_LATE;
    await this.#journal.end(jid, ending);
    // The next job may be targeted by a grain that this one set.
    if (this.#link.channel) await this.#noticeNewGrains();
    await this.#courier.deliver(jid, this.#link.channel);
  }

  async #run(jid: string, calls: readonly Call[]): Promise<Ending> {
    const { signal } = this.#interruption;
    this.#minion.log.info(`running the job ${jid}: ${calls.map(({ fun }) => fun).join(', ')}`);
    // An idle minion does not pay for the code that runs jobs.
    this.#performer ??= import('../performer').then(({ Performer }) => new Performer(this.#minion));
    const onResults = (results: StateResult[], total: number): void => {
      if (!areSendable(results)) return;
      this.#journal.addStates(jid, results);
      this.#link.channel?.notify(fromMinion.progress, { jid, total, results });
    };
    const { result, ...ending } = await (await this.#performer).perform(calls, { jid, signal, onResults });
    return { ...ending, result: ending.outcome === 'returned' ? sendable(result) : this.#journal.statesOf(jid) };
  }

  async #keepUp(): Promise<void> {
    if (this.#link.channel) await this.#noticeNewGrains();
    await this.#courier.deliverAll(this.#link.channel);
  }

  async #noticeNewGrains(): Promise<void> {
    try {
      if (this.#minion.hasGrainsFileChanged) await this.#minion.refresh(this.#interruption.signal);
      else if (this.#minion.hasLookedUpGrains) await this.#minion.announce(this.#interruption.signal);
    } catch (error) {
      this.#minion.log.error(`cannot refresh the grains and pillar, so the old ones stay: ${describeError(error)}`);
    }
  }
}

async function ownTreeOf({ config: { settings }, log }: MinionSetup): Promise<Upstream | undefined> {
  if (settings.file_client !== 'local') return undefined;
  const { LocalUpstream } = await import('../upstream/local');
  return new LocalUpstream(settings, log);
}

/** Even a job that Brine itself fails must end, or the operator would wait for ever. */
function breakdown(error: unknown): Ending {
  return { outcome: 'interrupted', reason: `the minion failed in mid-job: ${describeError(error)}` };
}
