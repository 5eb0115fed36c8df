import * as z from 'zod/mini';
import { callSchema, dictSchema, struct } from './values/schemas';

/** A job that a minion's daemon starts by itself: from its schedule, or else from `startup_states`. */
export const selfStartedSchema = struct({
  call: callSchema,
  user: z.string().check(z.maxLength(256)),
  schedule: z.optional(z.string()),
  metadata: z.optional(dictSchema),
});
export type SelfStarted = z.output<typeof selfStartedSchema>;

const LONGEST_NAME = 200;

export function describeStarter({ schedule }: Pick<SelfStarted, 'schedule'>): string {
  return schedule === undefined ? 'startup_states' : `the schedule ${schedule.slice(0, LONGEST_NAME)}`;
}
