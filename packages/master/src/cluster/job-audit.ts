import type { Ending } from '@brine/core';
import { THE_MASTER, type OpenPart, type Seat, type SharedStore } from '@brine/store';
import type { Roster } from '../fleet/roster';
import { missedEnding } from '../jobs/endings';
import type { JobBoard } from '../jobs/job-board';
import { UNWATCHED_PATIENCE_MS } from '../jobs/patience';
import type { Cluster } from './cluster';
import type { Handovers } from './handovers';

const EVERY_MS = 5000;
const ORPHANED: Record<'perhapsBegun' | 'unsent', Ending> = {
  perhapsBegun: { outcome: 'lost', reason: 'the master that held it went away' },
  unsent: { outcome: 'not connected', reason: 'its master went away as the job was sent, so it will not run' },
};
const STORE_FAILED = 'the store failed as the job was sent';

export interface AuditParts {
  readonly store: SharedStore;
  readonly cluster: Cluster;
  readonly roster: Pick<Roster, 'daemonOf'>;
  readonly jobs: JobBoard;
  readonly handovers: Handovers;
}

/** Squares the store's open parts with what the masters know, so that none stays open with nobody to end it. */
export class JobAudit {
  #lastAt = -Infinity;
  #unaccounted = new Set<string>();

  constructor(private readonly parts: AuditParts) {}

  async keepUp(seat: Seat): Promise<void> {
    const { store, cluster, jobs } = this.parts;
    await this.endOrphans(seat);
    if (performance.now() - this.#lastAt < EVERY_MS) return;
    this.#lastAt = performance.now();
    await this.squareHeld();
    for (const minion of await store.awaitedMinions(cluster.now())) void jobs.offerWaiting(minion);
  }

  async endOrphans(seat: Seat): Promise<void> {
    await seat.endOrphans(ORPHANED, UNWATCHED_PATIENCE_MS);
  }

  async squareHeld(): Promise<void> {
    const held = await this.parts.store.heldParts();
    // Where each minion is must be no older than that.
    await this.parts.cluster.catchUp();
    await Promise.all([...this.#resumeLost(held), ...this.#unaccountedAmong(held).map((part) => this.#settle(part))]);
  }

  /** Another master gave these up while this one was cut off, and their minions never left. */
  #resumeLost(held: readonly OpenPart[]): Promise<boolean>[] {
    const { store, jobs } = this.parts;
    return held
      .filter(({ jid, minion, isLost }) => isLost && jobs.runningOn(minion).get(jid)?.channel?.isOpen)
      .map(({ jid, minion }) => store.declarePart(jid, { minion, ending: undefined }));
  }

  /** A write that seemed to fail opened these. One that is seen only once may just not have been offered yet. */
  #unaccountedAmong(held: readonly OpenPart[]): OpenPart[] {
    const { jobs, handovers } = this.parts;
    const nameOf = ({ jid, minion }: OpenPart): string => jid + minion;
    const isKnown = (part: OpenPart): boolean =>
      part.minion === THE_MASTER || jobs.runningOn(part.minion).has(part.jid) || handovers.has(part);
    const [before, unaccounted] = [this.#unaccounted, held.filter((part) => !isKnown(part))];
    this.#unaccounted = new Set(unaccounted.map(nameOf));
    return unaccounted.filter((part) => before.has(nameOf(part)));
  }

  /** A part may stay lost only while its minion is away, since nothing but the minion's next list would end it. */
  async #settle({ jid, minion, origin, isLost }: OpenPart): Promise<void> {
    const { store, roster, cluster } = this.parts;
    const daemon = origin === 'caller' ? undefined : roster.daemonOf(minion);
    if (daemon) {
      daemon.channel.close('the master needs a new list of its jobs');
      return;
    }
    // Another master claims all that its minion has been offered, so this part came after the minion had gone there.
    const unsent = origin === 'master' && cluster.peerHolding(minion) && (await store.job(jid));
    if (unsent) await store.declarePart(jid, { minion, ending: missedEnding(unsent, STORE_FAILED) });
    else if (!isLost) await store.declarePart(jid, { minion, ending: { outcome: 'lost', reason: STORE_FAILED } });
  }
}
