import { batchSchema, callSchema, dictSchema, functionReturnSchema, struct, tagged, valueSchema } from '@brine/core';
import * as z from 'zod/mini';
import { KIB, MAX_MESSAGE_BYTES, MIB, request } from '../channel/message';
import { targetTextSchema } from './messages';
import { metricSchema } from './metrics';

/** Someone who has logged in. `eauth` names the login that vouches for them. */
export const identitySchema = struct({ eauth: z.string(), name: z.string(), groups: z.array(z.string()) });
export type Identity = z.output<typeof identitySchema>;

/** What is `unavailable` may be asked again later. */
const refusalSchema = z.object({
  kind: z.literal('refused'),
  cause: z.enum(['malformed', 'forbidden', 'unavailable']),
  reason: z.string(),
});
export type Refusal = z.output<typeof refusalSchema>;

const jobOrderSchema = struct({
  target: targetTextSchema,
  calls: z.array(callSchema).check(z.minLength(1)),
  timeoutSeconds: z.optional(z.number().check(z.gte(0))),
  batch: z.optional(batchSchema),
  follow: z.enum(['nothing', 'endings']),
});
export type UserJobOrder = z.output<typeof jobOrderSchema>;

const sentSchema = z.object({ kind: z.literal('sent'), minions: z.array(z.string()), missing: z.array(z.string()) });

const masterCallSchema = struct({ kind: z.enum(['runner', 'wheel']), call: callSchema, waits: z.boolean() });
export type UserMasterCall = z.output<typeof masterCallSchema>;

/** A call that is not waited for has no result. */
const calledSchema = z.object({
  kind: z.literal('called'),
  jid: z.optional(z.string()),
  result: z.optional(functionReturnSchema),
});

const measuredSchema = z.object({ kind: z.literal('measured'), metrics: z.array(metricSchema) });

/** What `salt-api` asks in its own name. */
export const fromApi = {
  /** From now on this connection is that user's, and can send only `fromUser`. The answer is their access list. */
  actAs: request('act-as', [identitySchema, MIB], [z.array(valueSchema), 16 * MIB]),
  /** Fires `salt/netapi/hook/...`. */
  hook: request('hook', [struct({ path: z.string(), data: dictSchema }), MAX_MESSAGE_BYTES], [z.null()]),
  metrics: request('metrics', [z.null()], [z.array(metricSchema), MIB]),
};

/** The master judges each of these by the user's access list. */
export const fromUser = {
  job: request('user-job', [jobOrderSchema, 15 * MIB], [tagged([sentSchema, refusalSchema]), 16 * MIB]),
  masterCall: request(
    'user-master-call',
    [masterCallSchema, 16 * MIB],
    [tagged([calledSchema, refusalSchema]), MAX_MESSAGE_BYTES],
  ),
  /** Answered at once. The events that the user may see follow, for as long as the connection lasts. */
  listen: request('user-listen', [z.string(), 16 * KIB], [z.null()]),
  metrics: request('user-metrics', [z.null()], [tagged([measuredSchema, refusalSchema]), MIB]),
};
