import { callSchema, decodeAs, encode, struct } from '@brine/core';
import * as z from 'zod/mini';
import type { Job } from './store';

const requestSchema = struct({
  calls: z.array(callSchema),
  target: z.string(),
  targetType: z.string(),
  user: z.string(),
  startedBy: z.optional(z.string()),
  waitsUntil: z.optional(z.number()),
});

/** What a job asked for, as one blob: a database's text columns cannot hold all that users type. */
export function encodeRequest({ calls, target, targetType, user, startedBy, waitsUntil }: Job): Uint8Array {
  return encode({ calls, target, targetType, user, startedBy, waitsUntil });
}

export function decodeJob({ jid, origin, request }: Pick<Job, 'jid' | 'origin'> & { request: Uint8Array }): Job {
  return { jid, origin, ...decodeAs(requestSchema, request) };
}
