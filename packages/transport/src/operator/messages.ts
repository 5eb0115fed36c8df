import {
  batchSchema,
  bytesSchema,
  callSchema,
  dictSchema,
  endingSchema,
  functionReturnSchema,
  jidSchema,
  KEY_STATES,
  struct,
  tagged,
} from '@brine/core';
import { TARGET_TYPES } from '@brine/target';
import * as z from 'zod/mini';
import { KIB, MAX_MESSAGE_BYTES, MIB, notice, request } from '../channel/message';
import { FILE_CHUNK_BYTES, manifestSchema } from '../fleet/manifest';

/** A target as the operator wrote it. The master parses it, since the nodegroups are its own. */
export const targetTextSchema = struct({
  expression: z.string(),
  type: z.enum(TARGET_TYPES),
  delimiter: z.optional(z.string()),
});
export type TargetText = z.output<typeof targetTextSchema>;

const selectionSchema = tagged([
  z.object({ kind: z.literal('bad-target'), message: z.string() }),
  /** `missing` holds the ids that the target lists and that have no accepted key. */
  z.object({ kind: z.literal('selected'), minions: z.array(z.string()), missing: z.array(z.string()) }),
]);
export type Selection = z.output<typeof selectionSchema>;

const publicationSchema = struct({
  target: targetTextSchema,
  calls: z.array(callSchema).check(z.minLength(1)),
  user: z.string(),
  /** How long a minion may take to accept the job, or to come back after losing its connection. */
  timeoutSeconds: z.number().check(z.gte(0)),
  /** How long the job waits for a minion that is away. */
  whenOnlineSeconds: z.optional(z.number().check(z.gt(0))),
  batch: z.optional(batchSchema),
  /** How many of the matching minions get the job. */
  subset: z.optional(z.int().check(z.gte(1))),
  /** What the client wants to hear after `started`. The request is answered when there is no more to tell. */
  follow: z.enum(['nothing', 'endings', 'progress']),
});
export type Publication = z.output<typeof publicationSchema>;

const runnerCallSchema = struct({
  call: callSchema,
  user: z.string(),
  /** The client's variables, for an orchestration. They are never stored. */
  environment: z.optional(z.map(z.string(), z.string())),
  /** What the client wants to hear before the answer: the job's id, or that and its progress. With `nothing`, the id is the answer. */
  follow: z.optional(z.enum(['nothing', 'start', 'progress'])),
});

const progressSchema = struct({ minion: z.string(), done: z.int(), total: z.int(), failed: z.int(), last: z.string() });
export type Progress = z.output<typeof progressSchema>;

const keys = z.array(struct({ id: z.string(), publicKey: z.string(), state: z.enum(KEY_STATES) }));
const vouchedKeys = z.array(struct({ id: z.string(), publicKey: z.string() }));

const keyChangeSchema = struct({ action: z.enum(['accept', 'reject', 'delete']), keys });
export type KeyChange = z.output<typeof keyChangeSchema>;

export const fromOperator = {
  preview: request('preview', [targetTextSchema, MIB], [selectionSchema, 16 * MIB]),
  publish: request('publish', [publicationSchema, 15 * MIB], [selectionSchema, 16 * MIB]),
  /** Stops this connection's batch or orchestration. Once it is answered, no further minion starts. */
  stop: request('stop', [z.null()], [z.null()]),
  /** Offers the client's own files for as long as the connection lasts. The answer names their environment. */
  lend: request('lend', [manifestSchema, MAX_MESSAGE_BYTES], [z.string()]),
  runner: request('runner', [runnerCallSchema, 16 * MIB], [functionReturnSchema, MAX_MESSAGE_BYTES]),
  listKeys: request('list-keys', [z.null()], [keys, MAX_MESSAGE_BYTES]),
  /** Asks for the events whose tags match a glob, for as long as the connection lasts. */
  listen: request('listen', [z.string()], [z.null()]),
  /** Acts on the keys that the operator saw, and answers with those that were still as seen. */
  changeKeys: request('change-keys', [keyChangeSchema, MAX_MESSAGE_BYTES], [keys, MAX_MESSAGE_BYTES]),
  /** Accepts all of these keys or none, and answers with the records that it wrote. */
  importKeys: request('import-keys', [vouchedKeys, MAX_MESSAGE_BYTES], [keys, MAX_MESSAGE_BYTES]),
};

export const toOperator = {
  lentChunk: request(
    'lent-chunk',
    [struct({ path: z.string(), offset: z.int() }), 8 * KIB],
    [bytesSchema, FILE_CHUNK_BYTES + KIB],
  ),
  started: notice('started', jidSchema),
  progress: notice('progress', progressSchema, 4 * KIB),
  progressEnded: notice('progress-ended', z.string(), 4 * KIB),
  event: notice('event', struct({ tag: z.string(), data: dictSchema }), MAX_MESSAGE_BYTES),
  /** A part of a runner's answer, sent ahead of it. */
  piece: notice('piece', dictSchema, MAX_MESSAGE_BYTES),
  ended: notice('ended', struct({ minion: z.string(), ending: endingSchema }), MAX_MESSAGE_BYTES),
};
