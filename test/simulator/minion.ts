import type { MinionSettings } from '@brine/config';
import { dict, silentLogger, type Dict, type Ending, type MinionFacts, type StateResult } from '@brine/core';
import { compileTarget } from '@brine/target';
import { answer, ConnectionLostError, fromMaster, fromMinion, hear, KeyFiles, KeyPair } from '@brine/transport';
import { routes, type Channel, type JobOffer, type MasterLink } from '@brine/transport';
import { linkToMaster } from '../../packages/minion/src/upstream/link';
import { RemoteUpstream } from '../../packages/minion/src/upstream/remote';
import { perform } from './functions';

class KeysInMemory extends KeyFiles {
  readonly #own = new KeyPair();
  #pinned: string | undefined;

  override own = () => this.#own;
  override pinnedMaster = () => this.#pinned;
  override pinMaster = (key: string) => (this.#pinned = key);
}

/** Sends what a daemon sends, in the same order, and touches no host. */
export class SimulatedMinion {
  readonly link: MasterLink;
  readonly upstream: RemoteUpstream;
  pillar: Dict = dict();
  /** Stands for the journal. A job has no ending while it runs. */
  readonly #held = new Map<string, Ending | undefined>();

  constructor(
    readonly facts: MinionFacts,
    settings: MinionSettings,
  ) {
    const keys = new KeysInMemory(settings.pki_dir);
    this.link = linkToMaster({ ...settings, id: facts.id }, 'daemon', silentLogger, (each) => this.#join(each), keys);
    this.upstream = new RemoteUpstream(this.link, settings.cachedir, silentLogger);
  }

  async #join(channel: Channel): Promise<void> {
    const { grains, opts } = this.facts;
    const served = routes<unknown>(
      hear(fromMaster.job, (offer) => this.#carryOut(offer, channel).catch(unlessLost)),
      answer(fromMaster.probe, () => null),
      hear(fromMaster.refresh, () => undefined),
      hear(fromMaster.cutOff, () => this.link.moveIfAnotherServes()),
      answer(fromMaster.slowGrains, () => grains),
      this.upstream.hostCalls,
      this.upstream.newSecrets,
    );
    channel.serve(served, null);
    await this.upstream.siteFeed.over(channel);
    this.pillar = await channel.request(fromMinion.announce, { grains, opts });
    await channel.request(fromMinion.report, { jids: [...this.#held.keys()] });
    for (const jid of this.#held.keys()) void this.#deliver(jid, channel).catch(unlessLost);
  }

  async #carryOut({ jid, target, calls }: JobOffer, channel: Channel): Promise<void> {
    if (compileTarget(target)({ ...this.facts, pillar: this.pillar }) !== true) {
      channel.notify(fromMinion.decline, { jid, reason: 'it does not match the target', isForNow: false });
      return;
    }
    if (!(await channel.request(fromMinion.take, { jid, pid: process.pid }))) return;
    this.#held.set(jid, undefined);
    const onResults = (results: StateResult[], total: number) =>
      this.link.channel?.notify(fromMinion.progress, { jid, total, results });
    const result = await perform(calls, this, { jid, signal: new AbortController().signal, onResults });
    this.#held.set(jid, { outcome: 'returned', result });
    await this.#deliver(jid, this.link.channel);
  }

  async #deliver(jid: string, channel: Channel | undefined): Promise<void> {
    const ending = this.#held.get(jid);
    if (!ending || !channel) return;
    await channel.request(fromMinion.end, { jid, ending });
    this.#held.delete(jid);
  }
}

/** The next connection settles what a lost one left open. */
function unlessLost(error: unknown): void {
  if (!(error instanceof ConnectionLostError)) console.error(error);
}
