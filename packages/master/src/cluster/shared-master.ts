import { BRINE_VERSION, BrineError, type Logger } from '@brine/core';
import type { FleetChanges, SharedStore } from '@brine/store';
import {
  answer,
  fingerprint,
  fromMaster,
  hear,
  routes,
  storageKey,
  type Channel,
  type KeyPair,
} from '@brine/transport';
import type { Reactor } from '../reactor/reactor';
import type { MasterParts } from '../runners/context';
import { EventBridge } from './event-bridge';
import { JobAudit } from './job-audit';
import { JobRelay } from './job-relay';
import { Membership } from './membership';
import { toPeer } from './messages';
import { questionRoutes } from './questions';
import { loanRoutes } from './shared-loans';
import { SharedSchedule } from './shared-schedule';
import { Whereabouts } from './whereabouts';

export interface SharingSetup {
  readonly store: SharedStore;
  readonly keys: KeyPair;
  readonly pkiDir: string;
  readonly name: string;
  readonly log: Logger;
}

/** What a master needs beyond its usual parts when it shares its store. It is made before them, and joins after. */
export class SharedMaster {
  readonly membership: Membership;
  readonly jobs: JobRelay;
  readonly #store: SharedStore;
  readonly #whereabouts: Whereabouts;

  private constructor({ store, keys, name, log }: SharingSetup) {
    this.#store = store;
    this.#whereabouts = new Whereabouts(store);
    this.membership = new Membership({
      store,
      card: { name, version: BRINE_VERSION },
      sealingKey: storageKey(keys, 'letters'),
      masterOf: (minion) => this.#whereabouts.masterOf(minion),
      log,
    });
    this.jobs = new JobRelay(store, this.membership, this.#whereabouts);
  }

  static async open(setup: SharingSetup): Promise<SharedMaster> {
    const { store, keys, pkiDir } = setup;
    const agreed = await store.agreeOnKey(keys.publicKey);
    if (agreed === keys.publicKey) return new SharedMaster(setup);
    throw new BrineError(
      `this master's key is ${fingerprint(keys.publicKey)}, and the store belongs to the masters whose key is ` +
        `${fingerprint(agreed)}. Copy the pki_dir of one of them to ${pkiDir}`,
    );
  }

  /** Resolves once the master knows the fleet. Gives its schedule, which runs only on the eldest master. */
  async join(parts: MasterParts, reactor: Reactor | undefined): Promise<SharedSchedule | undefined> {
    const { membership, jobs: relay } = this;
    const { roster, admission, mine, events, files, jobs } = parts;
    const store = this.#store;
    const bridge = new EventBridge(events, membership);
    const audit = new JobAudit({ store, cluster: membership, roster, jobs, handovers: relay.handovers });
    const schedule = parts.settings.schedule.length > 0 ? new SharedSchedule(store, membership, parts) : undefined;
    const served = routes<Channel>(
      ...relay.routes(jobs),
      ...bridge.routes,
      ...loanRoutes(files),
      ...questionRoutes(parts),
      hear(toPeer.chain, (shared) => reactor?.adoptChain(shared)),
      answer(toPeer.followKeys, async () => {
        await membership.catchUp();
        await admission.joins();
        return null;
      }),
    );
    await mine.load();
    await membership.start({
      meet(peer) {
        peer.serve(served, peer);
        bridge.meet(peer);
      },
      take: (changes) => this.#take(changes, parts),
      forgetFleet: () => admission.forgetAll(),
      warnMinions() {
        for (const { facts, channel } of roster.daemons()) {
          if (facts.opts.has('master_list')) channel.notify(fromMaster.cutOff, null);
        }
      },
      keepUp: async (seat) => {
        this.#whereabouts.keepUp();
        await Promise.all([relay.followed.keepUp(), audit.keepUp(seat), schedule?.keepUp()]);
      },
    });
    return schedule;
  }

  #take(changes: FleetChanges, { admission, roster, mine, jobs }: MasterParts): void {
    for (const [id, keys] of changes.keys) admission.follow(id, keys);
    for (const [id, data] of changes.data) {
      if (data) roster.restore(data);
      else roster.forgetData(id);
    }
    for (const [id, entries] of changes.mine) mine.restore(id, entries);
    for (const [id, presence] of changes.presence) {
      if (!presence) this.#whereabouts.forget(id);
      else if (this.#whereabouts.learn(presence)) jobs.surrender(id);
    }
  }
}
