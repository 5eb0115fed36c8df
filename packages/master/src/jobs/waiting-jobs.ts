import { callSchema, decodeAs, describeError, encode, struct, type Ending } from '@brine/core';
import type { StoredOffer } from '@brine/store';
import { targetSchema } from '@brine/target';
import { fromMaster, seal, unseal, type JobOffer } from '@brine/transport';
import * as z from 'zod/mini';
import type { BoardParts } from './job-board';
import type { RunningParts } from './running-parts';

const LOOK_AGAIN_MS = 5000;

const offerSchema = struct({ target: targetSchema, calls: z.array(callSchema) });

/** How a part stands while its job waits for the minion. Nothing need change it when the time is up. */
export function waitingEnding(until: number): Ending {
  const time = new Date(until).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
  return { outcome: 'not connected', reason: `the job waits for it until ${time}` };
}

/** The offers of jobs that were started with `--when-online`. They are sealed, since arguments may be secret. */
export class WaitingJobs {
  readonly #toLookAt = new Set<string>();

  constructor(
    private readonly parts: BoardParts,
    private readonly running: RunningParts,
  ) {}

  pack({ target, calls }: JobOffer, until: number): StoredOffer {
    return { until, sealed: seal(encode({ target, calls }), this.parts.sealingKey) };
  }

  /** Offers the oldest job that waits for a connected minion, unless it runs such a job, so they keep their order. */
  async offerNext(minion: string): Promise<void> {
    const { store, roster, log } = this.parts;
    try {
      const offer = roster.daemonOf(minion) && (await this.#oldestFor(minion));
      if (!offer) return;
      const siteDigest = await this.parts.siteDigest((await store.job(offer.jid))?.snapshot);
      const isBusy = [...this.running.of(minion).values()].some(({ job }) => job.waitsUntil !== undefined);
      if (!isBusy) roster.daemonOf(minion)?.channel.notify(fromMaster.job, { ...offer, siteDigest });
    } catch (error) {
      log.error(`cannot offer ${minion} the jobs that wait for it: ${describeError(error)}`);
    }
    this.offerLater(minion);
  }

  /** An offer can come to nothing: it expires on its way, the minion is full, or the store is. A second does no harm. */
  offerLater(minion: string): void {
    if (this.#toLookAt.has(minion)) return;
    this.#toLookAt.add(minion);
    setTimeout(() => {
      this.#toLookAt.delete(minion);
      void this.offerNext(minion);
    }, LOOK_AGAIN_MS).unref();
  }

  async #oldestFor(minion: string): Promise<Omit<JobOffer, 'siteDigest'> | undefined> {
    for (const { jid, sealed } of await this.parts.store.offersFor(minion, this.parts.cluster.now())) {
      const plain = unseal(sealed, this.parts.sealingKey);
      if (plain) return { jid, ...decodeAs(offerSchema, plain) };
    }
    return undefined;
  }
}
