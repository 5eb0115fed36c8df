import { createHash, timingSafeEqual } from 'node:crypto';

/** Takes no longer for a guess that is partly right. */
export function isSameText(one: string, other: string): boolean {
  const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digestOf(one), digestOf(other));
}
