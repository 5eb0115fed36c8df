import * as z from 'zod/mini';
import { jidSchema } from './job';
import { repr } from './values/print';
import { dictSchema, struct, valueSchema } from './values/schemas';

/** An event as its sender words it. The master adds who sent it, and when. */
export const sentEventSchema = struct({
  tag: z.string(),
  data: valueSchema,
  /** Keys to stand beside `data` in the payload. */
  preload: z.optional(dictSchema),
  /** The job that sends it, by which the reactor knows a loop. */
  jid: z.optional(jidSchema),
});
export type SentEvent = z.output<typeof sentEventSchema>;

const LONGEST_TAG = 1000;
const STAMPED_KEYS = ['id', 'tag', 'data', 'pretag', 'cmd', '_stamp'];

/** Reactions and scripts trust these tags to come from the master, or from the minion that they name. */
const RESERVED_TAGS = [
  /^salt\/(auth|batch|beacon|cloud|engines|job|key|minion|netapi|presence|reactor|run|schedule|state_result|wheel)(\/|$)/,
  /^salt\/git\/failed$/,
  /^minion(_start$|\/refresh\/)/,
  /^\d{20}$/,
];

/** Why nobody may send an event under this tag, if that is so. */
export function describeTagFault(tag: string): string | undefined {
  const isUsable = tag !== '' && tag.length <= LONGEST_TAG && !/\p{Cc}/u.test(tag);
  return isUsable ? undefined : `an event's tag must be one line of 1 to ${LONGEST_TAG} printable characters`;
}

/** Why the minion `id` may not send this event, if that is so. The master enforces it, and a dry run predicts it. */
export function describeEventFault({ tag, preload }: SentEvent, id: string): string | undefined {
  const key = STAMPED_KEYS.find((each) => preload?.has(each));
  if (key !== undefined) return `preload cannot set ${repr(key)}, which the master sets`;
  const isOwn = [`salt/minion/${id}/`, `salt/beacon/${id}/`].some((prefix) => tag.startsWith(prefix));
  // The glob `salt/minion/*/start` also matches a longer tag.
  const isReserved = isOwn ? tag.endsWith('/start') : RESERVED_TAGS.some((reserved) => reserved.test(tag));
  const forgery = `the tag ${repr(tag)} is the master's or another minion's, so ${id} cannot send it`;
  return describeTagFault(tag) ?? (isReserved ? forgery : undefined);
}

/** The time as an event's `_stamp` gives it. */
export function stampNow(): string {
  return new Date().toISOString().replace('Z', '000');
}
