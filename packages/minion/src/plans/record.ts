import { createHmac } from 'node:crypto';
import { BrineError, compileRequestSchema, decodeAs, encode, struct } from '@brine/core';
import { seal, storageKey, unseal, type KeyPair } from '@brine/transport';
import * as z from 'zod/mini';

const FORMAT = 1;
const DIGEST_BYTES = 12;

/** Keyed digests, each under the name by which a refusal would call it. */
const digests = z.map(z.string(), z.string());

const catalogSchema = struct({ whole: z.string(), states: digests });

/** What is known before any state has looked at the host. */
const inputsSchema = struct({ catalog: catalogSchema, files: digests, pillar: digests });

const predictionSchema = z.tuple([z.enum(['change', 'uncertain', 'change and fail', 'fail']), z.nullable(z.string())]);

const findingsSchema = struct({
  /** By the state's key, what would come of it and a digest of its changes. One with nothing to do is left out. */
  predictions: z.map(z.string(), predictionSchema),
  /** The catalog of each delayed render. */
  renders: z.map(z.string(), catalogSchema),
  /** The master's files that states and their templates read, and those that hold what could not be rendered yet. */
  read: digests,
  /** What the host's files would hold. A prediction need not show that. */
  written: digests,
  /** What the host has at the paths that would change. A prediction need not show that either. */
  found: digests,
});

const recordSchema = struct({
  request: compileRequestSchema,
  failhard: z.optional(z.boolean()),
  inputs: inputsSchema,
  findings: findingsSchema,
});

export type Digests = z.output<typeof digests>;
export type CatalogDigests = z.output<typeof catalogSchema>;
export type Inputs = z.output<typeof inputsSchema>;
export type Prediction = z.output<typeof predictionSchema>;
export type Findings = z.output<typeof findingsSchema>;

/** A dry run, as much as is needed to repeat it and to tell whether it still holds. */
export type PlanRecord = z.output<typeof recordSchema>;

/** Digests and seals under keys derived from the minion's own, so the master keeps a plan that it cannot read. */
export class PlanKeys {
  readonly #forDigests: Uint8Array;
  readonly #forSealing: Uint8Array;

  constructor(keys: KeyPair) {
    this.#forDigests = storageKey(keys, 'plan digests');
    this.#forSealing = storageKey(keys, 'plans');
  }

  digest(data: unknown): string {
    return createHmac('sha256', this.#forDigests).update(encode(data)).digest().toString('base64', 0, DIGEST_BYTES);
  }

  seal(record: PlanRecord): Uint8Array {
    return Buffer.concat([Buffer.of(FORMAT), seal(encode(record), this.#forSealing)]);
  }

  open(sealed: Uint8Array): PlanRecord {
    if (sealed[0] !== FORMAT) throw new BrineError('a newer release of Brine made it');
    const bytes = unseal(sealed.subarray(1), this.#forSealing);
    if (!bytes) throw new BrineError("this minion's key is not the one that it had in the dry run");
    return decodeAs(recordSchema, bytes);
  }
}
