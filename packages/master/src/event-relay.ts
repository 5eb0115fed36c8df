import { compileGlob, describeError, dict, type Dict, type Logger } from '@brine/core';
import { MAX_MESSAGE_BYTES, MIB, toOperator, type Channel } from '@brine/transport';
import type { EventBus, EventSubject } from './events';

/** A listener may be this far behind for long. A fleet's returns come together, so for a moment it may be much further. */
const MOST_UNREAD_BYTES = { lasting: 8 * MIB, passing: MAX_MESSAGE_BYTES + 8 * MIB };
const CATCHING_UP_MS = 5000;
const TOO_SLOW = 'events came faster than they were read';

/** Sends an operator the events that it asks for, until it leaves or falls too far behind. Nothing waits for it. */
export async function relayEvents(
  events: EventBus,
  tagGlob: string,
  client: Channel,
  log: Logger,
  asSeen: (read: () => Dict, subject?: EventSubject) => Dict | undefined = (read) => read(),
): Promise<null> {
  const isWanted = compileGlob(tagGlob);
  const cutOffBeyond = (mostBytes: number): void => {
    if (!client.isOpen || client.unsentBytes <= mostBytes) return;
    log.warn(`cut off a listener to ${tagGlob}: ${TOO_SLOW}`);
    client.close(TOO_SLOW);
  };
  let catchingUp: NodeJS.Timeout | undefined;
  const lookAgain = (): void => {
    catchingUp = undefined;
    cutOffBeyond(MOST_UNREAD_BYTES.lasting);
  };
  const stop = events.listen((tag, read, _, subject) => {
    const data = isWanted(tag) ? asSeen(read, subject) : undefined;
    if (!data) return;
    sendTrimmed(data, (sendable) => client.notify(toOperator.event, { tag, data: sendable }));
    cutOffBeyond(MOST_UNREAD_BYTES.passing);
    if (client.unsentBytes > MOST_UNREAD_BYTES.lasting) {
      catchingUp ??= setTimeout(lookAgain, CATCHING_UP_MS).unref();
    }
  });
  await client.closed.finally(stop);
  return null;
}

/** An event that is too large to send must not fail the job that fired it. */
export function sendTrimmed(data: Dict, send: (data: Dict) => void): void {
  try {
    send(data);
  } catch (error) {
    send(dict({ _trimmed: describeError(error) }));
  }
}
