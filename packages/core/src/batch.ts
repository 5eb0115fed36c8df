import * as z from 'zod/mini';
import { struct } from './values/schemas';

const batchSizeSchema = struct({ amount: z.number().check(z.gt(0)), isPercent: z.boolean() });
export type BatchSize = z.output<typeof batchSizeSchema>;

export const batchSchema = struct({
  size: batchSizeSchema,
  /** How long a place in the window stays empty after its minion has ended. */
  waitSeconds: z.number().check(z.gte(0)),
  /** No minion starts once this many have failed. */
  maxFailures: z.optional(z.number().check(z.gte(1))),
  /** The minions whose failures are not counted. */
  excused: z.optional(z.array(z.string())),
  /** Whether a return of False is a failure, as it is to `salt.function`. */
  failsOnFalse: z.optional(z.boolean()),
});

/** How a job goes to its minions a few at a time. */
export type Batch = z.output<typeof batchSchema>;

export const BATCH_SIZE_FORMS = 'a whole number above 0, or a percentage up to 100%';

/** Reads `3`, `25%` and Salt's `%25`. */
export function readBatchSize(written: string): BatchSize | undefined {
  const text = written.trim();
  const isPercent = /^(\d+(\.\d+)? ?%|%\d+(\.\d+)?)$/.test(text);
  const amount = isPercent || /^\d{1,9}$/.test(text) ? Number(text.replace('%', '')) : 0;
  return amount > 0 && (!isPercent || amount <= 100) ? { amount, isPercent } : undefined;
}

/** How many of `minions` may run at once. A percentage is rounded down, but never to none. */
export function windowWidth({ amount, isPercent }: BatchSize, minions: number): number {
  return Math.max(Math.floor(isPercent ? (amount * minions) / 100 : amount), 1);
}
