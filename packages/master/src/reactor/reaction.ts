import { callSchema, struct } from '@brine/core';
import { TARGET_TYPES } from '@brine/target';
import * as z from 'zod/mini';

const reactionSchema = struct({
  /** Its file and ID, which is how logs and jobs name it. */
  name: z.string(),
  /** Where it is written. Unlike its ID, that cannot differ from one event to the next. */
  place: z.string(),
  client: z.enum(['local', 'runner', 'wheel']),
  call: callSchema,
  target: z.optional(struct({ expression: z.string(), type: z.enum(TARGET_TYPES) })),
  timeoutSeconds: z.optional(z.number()),
});
export type Reaction = z.output<typeof reactionSchema>;

/** What an event made of one entry's files. A fault costs only its own file, or its own reaction. */
export const reactionsSchema = struct({
  reactions: z.array(reactionSchema),
  faults: z.array(z.string()),
  warnings: z.optional(z.array(z.string())),
});
export type Reactions = z.output<typeof reactionsSchema>;
