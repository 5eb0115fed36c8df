import * as z from 'zod/mini';
import { functionReturnSchema, struct } from './values/schemas';

/** The time of a job's start in UTC as 20 digits, `YYYYMMDDhhmmss` and microseconds. */
export const jidSchema = z.string().check(z.regex(/^\d{20}$/));

/** The named outcomes, in one of which every targeted minion ends. */
export const OUTCOMES = ['returned', 'declined', 'not connected', 'interrupted', 'killed', 'lost'] as const;

export const endingSchema = struct({
  outcome: z.enum(OUTCOMES),
  /** Why the outcome is not `returned`, as a sentence. */
  reason: z.optional(z.string()),
  /** What the function gave, or for a run that was cut short, the states that had finished. */
  result: z.optional(functionReturnSchema),
});

/** How a job ended on one minion. */
export type Ending = z.output<typeof endingSchema>;
export type JobOutcome = Ending['outcome'];
