import { bytesSchema, callSchema, dictSchema, endingSchema, jidSchema, struct, tagged } from '@brine/core';
import { fromMaster, KIB, manifestSchema, MAX_MESSAGE_BYTES, MIB, notice, request, toOperator } from '@brine/transport';
import * as z from 'zod/mini';

const nothing = z.null();
const ids = z.array(z.string());

const subjectSchema = tagged([
  z.object({
    kind: z.literal('job'),
    job: struct({ calls: z.array(callSchema), user: z.string(), notes: z.optional(dictSchema) }),
    minions: ids,
  }),
  z.object({ kind: z.enum(['presence', 'sent']), minion: z.string() }),
  z.object({ kind: z.literal('keys') }),
]);

const runningSchema = struct({ jid: jidSchema, minion: z.string(), pid: z.optional(z.int()) });
export type Running = z.output<typeof runningSchema>;

/** For each thing that masters should have alike, a digest of each of its parts. */
const inventorySchema = z.map(z.string(), z.map(z.string(), z.string()));
export type Inventory = z.output<typeof inventorySchema>;

/**
 * What masters say to each other. Any of it may be lost with a master or the database, so all that must last is in the
 * store's tables. A master refuses a message that it does not know, so send a new one only to a `version` that has it.
 */
export const toPeer = {
  /** Asks it to offer a stored job to those of its minions. The answer names those whose parts it has taken over. */
  offer: request(
    'offer',
    [struct({ offer: fromMaster.job.body, minions: ids, secrets: ids }), 48 * MIB],
    [ids, 16 * MIB],
  ),
  progress: notice('progress', struct({ jid: jidSchema, progress: toOperator.progress.body }), 8 * KIB),
  /** It carries the ending only if the store does not have that. */
  ended: notice(
    'ended',
    struct({ jid: jidSchema, minion: z.string(), ending: z.optional(endingSchema) }),
    MAX_MESSAGE_BYTES,
  ),
  running: request('running', [nothing], [z.array(runningSchema), MAX_MESSAGE_BYTES]),
  /** Its batches and orchestrations. */
  underWay: request('under-way', [nothing], [z.array(jidSchema), 16 * MIB]),
  /** Stops a batch or an orchestration. The answer is null from a master that does not run it. */
  cancel: request('cancel', [jidSchema], [z.nullable(z.union([z.string(), ids])), 16 * MIB]),

  /** Answered once it enforces the keys as they are stored, and the minions that they let in have joined. */
  followKeys: request('follow-keys', [nothing], [nothing]),
  /** The answer names those that answered it in time. */
  probe: request('probe', [struct({ minions: ids, timeoutMs: z.number() }), 16 * MIB], [ids, 16 * MIB]),
  refresh: notice('refresh', z.string(), 4 * KIB),
  minionOpts: request('minion-opts', [z.string(), 4 * KIB], [z.nullable(dictSchema), 4 * MIB]),

  /** Whether anyone on the sender listens for events. */
  listening: notice('listening', z.boolean()),
  event: notice(
    'event',
    struct({ tag: z.string(), data: dictSchema, subject: z.optional(subjectSchema) }),
    MAX_MESSAGE_BYTES,
  ),
  /** The reactions that led to a job, so that a loop is seen wherever its events arise. */
  chain: notice(
    'chain',
    struct({ jid: jidSchema, origin: z.string(), steps: z.array(struct({ name: z.string(), place: z.string() })) }),
    16 * MIB,
  ),

  /** The files of a `salt-cp` on the sender, or with no manifest that it has ended. */
  loan: notice('loan', struct({ saltenv: z.string(), manifest: z.optional(manifestSchema) }), MAX_MESSAGE_BYTES),
  lentChunk: request(
    'lent-chunk',
    [struct({ saltenv: z.string(), path: z.string(), offset: z.int() }), 16 * KIB],
    [bytesSchema, toOperator.lentChunk.replyLimit],
  ),
  /** The git remote at this address has changed. */
  fetched: notice('fetched', z.string(), 16 * KIB),
  /** The answer is why any of these remotes could not be fetched. */
  fetch: request('fetch', [ids, MIB], [struct({ master: z.string(), faults: z.map(z.string(), z.string()) }), MIB]),
  inventory: request('inventory', [nothing], [inventorySchema, MAX_MESSAGE_BYTES]),
};
