import type { MasterAddress } from '@brine/config';
import { BrineError, describeError } from '@brine/core';
import { answer, fromMaster, fromMinion, hear, routes, type Channel, type MasterLink } from '@brine/transport';
import { HostLock, type HeldLock } from '../host-lock';
import { MineUpkeep } from '../mine/upkeep';
import { Minion, type MinionSetup } from '../minion';
import { Outtray } from '../outtray';
import { linkToMaster } from '../upstream/link';
import type { OwnRemotes } from '../upstream/local-git';
import { RemoteUpstream } from '../upstream/remote';
import { withLocalTree, type Upstream } from '../upstream/upstream';
import { Courier } from './courier';
import { JobTaker } from './job-taker';
import { Journal } from './journal';
import { OwnJobs } from './own-jobs';
import { SelfStarter } from './self-starter';

const UPKEEP_MS = 10_000;
/** What the lock says of a daemon that is on its way out. Its successor waits for it. */
const STOPPING = 'stopping';

/** What a minion with `file_client: local` compiles from. */
interface OwnTree {
  readonly local?: Upstream;
  readonly git?: OwnRemotes | undefined;
}

/** `salt-minion`: takes jobs from the master, runs each once, and holds its ending until the master has stored it. */
export class MinionDaemon {
  readonly #minion: Minion;
  readonly #link: MasterLink;
  readonly #remote: RemoteUpstream;
  readonly #journal: Journal;
  readonly #hasOwnPillar: boolean;
  readonly #lock: HeldLock;
  readonly #courier: Courier;
  readonly #outtray: Outtray;
  readonly #jobs: JobTaker;
  readonly #mine: MineUpkeep;
  readonly #selfStarter: SelfStarter;
  readonly #closing = new AbortController();
  readonly #git: OwnRemotes | undefined;
  #upkeep: NodeJS.Timeout | undefined;

  private constructor(setup: MinionSetup, lock: HeldLock, { local, git }: OwnTree) {
    const { settings } = setup.config;
    this.#lock = lock;
    this.#git = git;
    this.#journal = new Journal(settings.cachedir, setup.log);
    this.#link = linkToMaster(settings, 'daemon', setup.log, (channel, master) => this.#join(channel, master));
    this.#remote = new RemoteUpstream(this.#link, settings.cachedir, setup.log, local?.secrets);
    const upstream = local && settings.hasMaster ? withLocalTree(this.#remote, local) : local;
    this.#minion = new Minion(setup, upstream ?? this.#remote);
    this.#hasOwnPillar = local !== undefined;
    this.#courier = new Courier(this.#journal, setup.log);
    this.#outtray = new Outtray(settings.cachedir, setup.log);
    this.#jobs = new JobTaker({
      minion: this.#minion,
      link: this.#link,
      journal: this.#journal,
      courier: this.#courier,
      noticeNewGrains: () => this.#noticeNewGrains(),
      ownJobs: new OwnJobs({
        minion: this.#minion,
        link: this.#link,
        journal: this.#journal,
        siteFeed: local ? undefined : this.#remote.siteFeed,
      }),
      afterJob: () => this.#selfStarter.notice(),
    });
    this.#mine = new MineUpkeep(this.#minion, () => this.#jobs.performer(), this.#closing.signal);
    this.#selfStarter = new SelfStarter(this.#minion, this.#jobs);
  }

  static async start(setup: MinionSetup): Promise<MinionDaemon> {
    const { cachedir } = setup.config.settings;
    const lock = await new HostLock(cachedir, 'daemon').acquire(
      { jid: '', fun: 'salt-minion' },
      ({ fun }) => fun === STOPPING,
    );
    if ('heldBy' in lock) {
      throw new BrineError(`another minion already uses ${cachedir}: its PID is ${lock.heldBy.pid}`);
    }
    try {
      const daemon = new MinionDaemon(setup, lock, await ownTreeOf(setup));
      await daemon.#connect();
      return daemon;
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  untilIdle(): Promise<void> {
    return this.#jobs.untilIdle();
  }

  async stop(): Promise<void> {
    this.#lock.relabel(STOPPING);
    clearInterval(this.#upkeep);
    this.#selfStarter.stop();
    await this.#jobs.stop();
    this.#closing.abort(new BrineError('the minion is stopping'));
    await this.#git?.close();
    this.#link.close();
    this.#journal.close();
    this.#lock.release();
  }

  async #connect(): Promise<void> {
    await this.#minion.readGrains();
    this.#upkeep = setInterval(() => void this.#keepUp(), UPKEEP_MS);
    if (this.#hasOwnPillar) await this.#startAlone();
    if (this.#minion.settings.hasMaster) void this.#link.keepConnected();
  }

  /** A minion with a tree of its own needs no master to run its schedule. */
  async #startAlone(): Promise<void> {
    const { upstream } = this.#minion;
    const { signal } = this.#closing;
    await this.#git?.keepUpdated();
    await this.#minion.adoptSiteGrains(await upstream.site(signal), signal);
    this.#minion.pillar = await upstream.pillar(this.#minion.facts, {}, signal);
    this.#selfStarter.start();
  }

  async #join(channel: Channel, master: MasterAddress): Promise<void> {
    this.#minion.moveTo(master, channel);
    const served = routes<unknown>(
      hear(fromMaster.job, (offer) => {
        this.#remote.siteFeed.expect(offer.siteDigest, offer.jid);
        return this.#jobs.consider(offer, channel);
      }),
      answer(fromMaster.probe, () => null),
      hear(fromMaster.cutOff, () => this.#link.moveIfAnotherServes()),
      hear(fromMaster.refresh, () => this.#minion.refresh(this.#closing.signal)),
      this.#remote.hostCalls,
      this.#remote.newSecrets,
      answer(fromMaster.slowGrains, (names) => this.#minion.lookUp(names)),
    );
    channel.serve(served, null);
    const { upstream } = this.#minion;
    const { signal } = this.#closing;
    const site = await (this.#hasOwnPillar ? upstream.site(signal) : this.#remote.siteFeed.over(channel));
    await this.#minion.adoptSiteGrains(site, signal);
    const { facts } = this.#minion;
    const pillar = await channel.request(fromMinion.announce, { grains: facts.grains, opts: facts.opts });
    this.#minion.pillar = this.#hasOwnPillar ? await upstream.pillar(facts, {}, signal) : pillar;
    await channel.request(fromMinion.report, { jids: this.#journal.jids });
    void this.#deliverAll(channel);
    void this.#mine.update();
    // The link offers its channel only once this has returned.
    setImmediate(() => this.#selfStarter.start());
  }

  async #keepUp(): Promise<void> {
    if (this.#link.channel || !this.#minion.settings.hasMaster) await this.#noticeNewGrains();
    this.#mine.noticeNewDefinitions();
    this.#selfStarter.notice();
    await this.#deliverAll(this.#link.channel);
  }

  async #deliverAll(channel: Channel | undefined): Promise<void> {
    await this.#courier.deliverAll(channel);
    await this.#outtray.deliverAll(channel);
  }

  async #noticeNewGrains(): Promise<void> {
    try {
      if (this.#minion.hasGrainsFileChanged) await this.#minion.refresh(this.#closing.signal);
      else if (this.#minion.hasLookedUpGrains) await this.#minion.announce(this.#closing.signal);
    } catch (error) {
      this.#minion.log.error(`cannot refresh the grains and pillar, so the old ones stay: ${describeError(error)}`);
    }
  }
}

async function ownTreeOf({ config: { settings }, log }: MinionSetup): Promise<OwnTree> {
  if (settings.file_client !== 'local') return {};
  const { LocalUpstream } = await import('../upstream/local');
  const git = settings.git && (await (await import('../upstream/local-git')).ownRemotes(settings.git, settings, log));
  return { local: new LocalUpstream(settings, log, undefined, undefined, git), git };
}
