import { compileGlob, describeError, dict, type Dict, type Logger } from '@brine/core';
import { MIB, toOperator, type Channel } from '@brine/transport';
import type { EventBus } from './events';

const MOST_UNREAD_BYTES = 8 * MIB;
const TOO_SLOW = 'events came faster than they were read';

/** Sends an operator the events that it asks for, until it leaves or falls too far behind. Nothing waits for it. */
export async function relayEvents(events: EventBus, tagGlob: string, client: Channel, log: Logger): Promise<null> {
  const isWanted = compileGlob(tagGlob);
  // One very large return must not count against a listener that is busy reading it.
  let largestUnread = 0;
  const stop = events.listen((tag, data) => {
    if (!isWanted(tag) || !client.isOpen) return;
    const unread = client.unsentBytes;
    if (unread - largestUnread > MOST_UNREAD_BYTES) {
      log.warn(`cut off a listener to ${tagGlob}: ${TOO_SLOW}`);
      client.close(TOO_SLOW);
      return;
    }
    send(tag, data, client);
    largestUnread = Math.max(Math.min(largestUnread, unread), client.unsentBytes - unread);
  });
  await client.closed.finally(stop);
  return null;
}

function send(tag: string, data: Dict, client: Channel): void {
  try {
    client.notify(toOperator.event, { tag, data });
  } catch (error) {
    // An event that is too large to send must not fail the job that fired it.
    client.notify(toOperator.event, { tag, data: dict({ _trimmed: describeError(error) }) });
  }
}
