import type { Ending } from '@brine/core';
import { THE_MASTER, type OpenPart, type Seat, type SharedStore } from '@brine/store';
import type { JobBoard } from '../jobs/job-board';
import { UNWATCHED_PATIENCE_MS } from '../jobs/patience';
import type { Cluster } from './cluster';
import type { Handovers } from './handovers';

const EVERY_MS = 5000;
const ORPHANED: Ending = { outcome: 'lost', reason: 'the master that held it went away' };
const UNACCOUNTED: Ending = { outcome: 'lost', reason: 'the store failed as the job was sent' };

export interface AuditParts {
  readonly store: SharedStore;
  readonly cluster: Cluster;
  readonly jobs: JobBoard;
  readonly handovers: Handovers;
}

/** Squares the store's open parts with what the masters know, so that none stays running with nobody to end it. */
export class JobAudit {
  #lastAt = -Infinity;
  #unaccounted = new Set<string>();

  constructor(private readonly parts: AuditParts) {}

  async keepUp(seat: Seat): Promise<void> {
    const { store, cluster, jobs } = this.parts;
    await seat.loseOrphans(ORPHANED, UNWATCHED_PATIENCE_MS);
    if (performance.now() - this.#lastAt < EVERY_MS) return;
    this.#lastAt = performance.now();
    const held = await store.heldParts();
    await Promise.all([...this.#resumeLost(held), ...this.#loseUnaccounted(held)]);
    for (const minion of await store.awaitedMinions(cluster.now())) void jobs.offerWaiting(minion);
  }

  /** Another master gave these up while this one was cut off, and their minions never left. */
  #resumeLost(held: readonly OpenPart[]): Promise<boolean>[] {
    const { store, jobs } = this.parts;
    return held
      .filter(({ jid, minion, isLost }) => isLost && jobs.runningOn(minion).get(jid)?.channel?.isOpen)
      .map(({ jid, minion }) => store.declarePart(jid, { minion, ending: undefined }));
  }

  /** A write that seemed to fail opened these. One that is seen only once may just not have been offered yet. */
  #loseUnaccounted(held: readonly OpenPart[]): Promise<boolean>[] {
    const { store, jobs, handovers } = this.parts;
    const nameOf = ({ jid, minion }: OpenPart): string => jid + minion;
    const isKnown = (part: OpenPart): boolean =>
      part.isLost || part.minion === THE_MASTER || jobs.runningOn(part.minion).has(part.jid) || handovers.has(part);
    const [before, unaccounted] = [this.#unaccounted, held.filter((part) => !isKnown(part))];
    this.#unaccounted = new Set(unaccounted.map(nameOf));
    return unaccounted
      .filter((part) => before.has(nameOf(part)))
      .map(({ jid, minion }) => store.declarePart(jid, { minion, ending: UNACCOUNTED }));
  }
}
