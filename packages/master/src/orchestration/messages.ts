import { batchSchema, callSchema, dictSchema, endingSchema, functionReturnSchema } from '@brine/core';
import { jidSchema, logLineSchema, sentEventSchema, stateResultSchema, struct } from '@brine/core';
import { mineQuerySchema } from '@brine/target';
import { MAX_MESSAGE_BYTES, MIB, notice, request, targetTextSchema } from '@brine/transport';
import * as z from 'zod/mini';

const ids = z.array(z.string());
/** Those that the rest of a message holds, for its receiver to hide. */
const secrets = z.array(z.string());

const assignmentSchema = struct({
  jid: jidSchema,
  masterOpts: dictSchema,
  /** The git commits that it reads. */
  snapshot: z.optional(z.string()),
  /** The variables that its templates and commands see, in place of the master's. */
  environment: z.optional(z.map(z.string(), z.string())),
  /** A call of one of the minion's `state.*` functions. */
  call: callSchema,
  secrets,
});
export type Assignment = z.output<typeof assignmentSchema>;

const stepJobSchema = struct({
  /** The state's ID, for the operator's terminal. */
  step: z.string(),
  target: targetTextSchema,
  call: callSchema,
  batch: batchSchema,
  subset: z.optional(z.int()),
  timeoutSeconds: z.optional(z.number()),
});
export type StepJob = z.output<typeof stepJobSchema>;

const eventWaitSchema = struct({ tagGlob: z.string(), key: z.string(), ids, timeoutSeconds: z.number() });
export type EventWait = z.output<typeof eventWaitSchema>;

export const toOrchestrator = {
  run: request('run', [assignmentSchema, 32 * MIB], [functionReturnSchema, MAX_MESSAGE_BYTES]),
  stop: notice('stop', z.string(), MIB),
  probe: request('probe', [z.null()], [z.null()]),
  ended: notice('ended', struct({ ticket: z.int(), minion: z.string(), ending: endingSchema }), MAX_MESSAGE_BYTES),
};

export const fromOrchestrator = {
  match: request('match', [targetTextSchema, MIB], [ids, 16 * MIB]),
  /** Answered after the last `ended` for its ticket. There is no job if no minion matched. */
  job: request(
    'job',
    [struct({ ticket: z.int(), job: stepJobSchema, secrets }), 15 * MIB],
    [struct({ jid: z.optional(jidSchema), missing: ids }), 16 * MIB],
  ),
  masterJob: request(
    'master-job',
    [struct({ kind: z.enum(['runner', 'wheel']), call: callSchema, secrets }), 16 * MIB],
    [struct({ jid: z.optional(jidSchema), result: functionReturnSchema, secrets }), MAX_MESSAGE_BYTES],
  ),
  readMine: request('read-mine', [mineQuerySchema, MIB], [struct({ values: dictSchema, secrets }), MAX_MESSAGE_BYTES]),
  event: request('event', [sentEventSchema, MAX_MESSAGE_BYTES], [z.null()]),
  /** Answered with the ids that were seen. */
  awaitEvents: request('await-events', [eventWaitSchema, 16 * MIB], [ids, 16 * MIB]),
  results: notice('results', struct({ results: z.array(stateResultSchema), total: z.int() }), MAX_MESSAGE_BYTES),
  log: notice('log', logLineSchema, MIB),
};
