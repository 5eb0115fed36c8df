import { BrineError, describeError, dict, unlessAborted, type SentEvent } from '@brine/core';
import { ConnectionLostError, fromMinion, OversizedMessageError, type BodyOf, type MasterLink } from '@brine/transport';

/** Waits for a master that is away. A reaction may act on an event, so none is ever sent twice. */
export async function sendEvent(link: MasterLink, event: SentEvent, signal: AbortSignal): Promise<void> {
  const channel = await link.connected(signal);
  try {
    await unlessAborted(signal, channel.request(fromMinion.event, event));
  } catch (error) {
    if (!(error instanceof ConnectionLostError)) throw error;
    throw new BrineError(`lost the master, which may or may not have got the event: ${error.message}`);
  }
}

/** A run does not wait for a master that is away, only to tell it of a state. */
export async function sendStateEvent(
  { channel }: MasterLink,
  event: BodyOf<typeof fromMinion.stateEvent>,
): Promise<void> {
  if (!channel) throw new BrineError('the master is away');
  try {
    await channel.request(fromMinion.stateEvent, event);
  } catch (error) {
    if (!(error instanceof OversizedMessageError)) throw error;
    await channel.request(fromMinion.stateEvent, { ...event, data: dict({ _trimmed: describeError(error) }) });
  }
}
