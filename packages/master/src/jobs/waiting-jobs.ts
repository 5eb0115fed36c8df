import { callSchema, decodeAs, encode, struct, type Ending } from '@brine/core';
import type { Store, StoredOffer } from '@brine/store';
import { targetSchema } from '@brine/target';
import { seal, unseal, type JobOffer } from '@brine/transport';
import * as z from 'zod/mini';

const offerSchema = struct({ target: targetSchema, calls: z.array(callSchema) });

/** How a part stands while its job waits for the minion. Nothing need change it when the time is up. */
export function waitingEnding(until: number): Ending {
  const time = new Date(until).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
  return { outcome: 'not connected', reason: `the job waits for it until ${time}` };
}

/** The offers of jobs that were started with `--when-online`. They are sealed, since arguments may be secret. */
export class WaitingJobs {
  constructor(
    private readonly store: Store,
    private readonly sealingKey: Uint8Array,
  ) {}

  pack({ target, calls }: JobOffer, until: number): StoredOffer {
    return { until, sealed: seal(encode({ target, calls }), this.sealingKey) };
  }

  /** The oldest job that still waits for `minion`. */
  async nextFor(minion: string): Promise<Omit<JobOffer, 'siteDigest'> | undefined> {
    for (const { jid, sealed } of await this.store.offersFor(minion, Date.now())) {
      const plain = unseal(sealed, this.sealingKey);
      if (plain) return { jid, ...decodeAs(offerSchema, plain) };
    }
    return undefined;
  }
}
