import { dict, type Dict } from '@brine/core';
import { answer, fromOperator, routes, toOperator } from '@brine/transport';
import type { Channel, Publication, Routes, Selection } from '@brine/transport';
import { relayEvents } from './event-relay';
import { JobFeed } from './jobs/job-feed';
import type { MasterParts } from './runners/context';

/** All that may be asked over the master's socket, which only the master's own user can open. */
export function operatorRoutes(services: MasterParts): Routes<Channel> {
  return routes<Channel>(
    answer(fromOperator.preview, (text) => services.launcher.select(text).selection),
    answer(fromOperator.publish, (publication, client) => publish(services, publication, client)),
    answer(fromOperator.lend, (manifest, client) => {
      const chunk = (path: string, offset: number) => client.request(toOperator.lentChunk, { path, offset });
      return services.files.lend({ manifest, chunk, ended: client.closed });
    }),
    answer(fromOperator.runner, ({ call, user }, client) =>
      services.launcher.runner(call, { user }, { gather: (pieces) => sendPieces(pieces, client) }),
    ),
    answer(fromOperator.listKeys, () => services.store.keys()),
    answer(fromOperator.changeKeys, (change) => services.admission.change(change)),
    answer(fromOperator.listen, (tagGlob, client) => relayEvents(services.events, tagGlob, client, services.log)),
  );
}

async function publish(
  { launcher, store }: MasterParts,
  publication: Publication,
  client: Channel,
): Promise<Selection> {
  const { selection, audience } = launcher.select(publication.target);
  if (!audience || audience.minions.length === 0) return selection;
  const feed = new JobFeed(client, store, publication.follow, audience.minions.length);
  await launcher.dispatch(audience, publication, feed);
  await client.whileOpen(feed.finished);
  return selection;
}

/** `salt-run` puts the pieces together, so the master never holds a large answer whole. */
async function sendPieces(pieces: AsyncIterable<Dict>, client: Channel): Promise<Dict> {
  for await (const piece of pieces) {
    client.notify(toOperator.piece, piece);
    await client.drained();
    if (!client.isOpen) break;
  }
  return dict();
}
