import { callSchema, decodeAs, dictSchema, encode, struct } from '@brine/core';
import * as z from 'zod/mini';
import type { Job } from './store';

const requestSchema = struct({
  calls: z.array(callSchema),
  target: z.string(),
  targetType: z.string(),
  user: z.string(),
  startedBy: z.optional(z.string()),
  parentJid: z.optional(z.string()),
  notes: z.optional(dictSchema),
  ownJid: z.optional(z.string()),
  waitsUntil: z.optional(z.number()),
  snapshot: z.optional(z.string()),
  revisions: z.optional(dictSchema),
  sentBy: z.optional(z.string()),
  patienceMs: z.optional(z.number()),
});

/** What a job asked for, as one blob: a database's text columns cannot hold all that users type. */
export function encodeRequest({ jid: _jid, origin: _origin, ...request }: Job): Uint8Array {
  return encode(request);
}

export function decodeJob({ jid, origin, request }: Pick<Job, 'jid' | 'origin'> & { request: Uint8Array }): Job {
  return { jid, origin, ...decodeAs(requestSchema, request) };
}
