import { toPlain } from '@brine/core';
import { connectToMaster, fromOperator, hear, routes, toOperator, type Channel } from '@brine/transport';
import type { Fleet } from './fleet';

/** Hears a master's events from now on, until the channel that it gives is closed. */
export async function hearEvents(
  fleet: Fleet,
  glob: string,
  take: (tag: string, data: unknown) => void,
  master = 'master',
): Promise<Channel> {
  const channel = await connectToMaster(fleet.path(master, 'var/run/salt/master'));
  channel.serve(routes(hear(toOperator.event, ({ tag, data }) => take(tag, toPlain(data)))), null);
  channel.request(fromOperator.listen, glob).catch(() => undefined);
  // Requests are taken in order, so the answer to this one shows that the listening has begun.
  await channel.request(fromOperator.listKeys, null);
  return channel;
}
