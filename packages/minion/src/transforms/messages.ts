import { STAGES } from '@brine/catalog';
import { bytesSchema, callSchema, dictSchema, struct, valueSchema } from '@brine/core';
import { MAX_MESSAGE_BYTES as LARGE, notice, request } from '@brine/transport';
import * as z from 'zod/mini';

const text = z.string();

const orderSchema = struct({
  stage: z.enum(STAGES),
  transforms: z.array(struct({ name: text, path: text, hash: text, localPath: text })),
  /** As `packDraft` gives it. */
  draft: bytesSchema,
  grains: dictSchema,
  /** The grains whose values only stand in until they are looked up. */
  slowGrains: z.readonly(z.array(text)),
  pillar: dictSchema,
  timeoutSeconds: z.number(),
});

export const toTransformer = {
  apply: request('apply', [orderSchema, LARGE], [struct({ draft: bytesSchema, others: z.array(text) }), LARGE]),
};

export const fromTransformer = {
  /** Sent as a transform's own code starts, and with null as it ends, so that a hang or a crash can be named. */
  running: notice('running', z.nullable(text)),
  lookUp: request('look-up', [z.array(text)], [dictSchema, LARGE]),
  call: request('call', [callSchema, LARGE], [valueSchema, LARGE]),
};
