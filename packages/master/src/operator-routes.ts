import { BrineError, describeTagFault, dict, type Dict } from '@brine/core';
import { answer, fromApi, fromOperator, routes, toOperator } from '@brine/transport';
import type { Channel, Publication, Routes, Selection } from '@brine/transport';
import { toPeer } from './cluster/messages';
import { relayEvents } from './event-relay';
import { ClientSignals } from './client-signals';
import { JobFeed } from './jobs/job-feed';
import type { MasterParts, RunnerExtras } from './runners/context';

/** All that may be asked over the master's socket, which only the master's own user can open. */
export function operatorRoutes(services: MasterParts): Routes<Channel> {
  const { cluster } = services;
  const signals = new ClientSignals();
  return routes<Channel>(
    answer(fromOperator.preview, async (text) => {
      await cluster.catchUp();
      return services.launcher.select(text).selection;
    }),
    answer(fromOperator.publish, (publication, client) => publish(services, publication, client, signals)),
    answer(fromOperator.stop, (_, client) => signals.stop(client)),
    answer(fromOperator.lend, (manifest, client) => {
      const chunk = (path: string, offset: number) => client.request(toOperator.lentChunk, { path, offset });
      const saltenv = services.files.lend({ manifest, chunk, ended: client.closed });
      cluster.tellAll(toPeer.loan, { saltenv, manifest });
      void client.closed.then(() => cluster.tellAll(toPeer.loan, { saltenv }));
      return saltenv;
    }),
    answer(fromOperator.runner, ({ call, user, environment, follow }, client) =>
      follow === 'nothing'
        ? services.launcher.startRunner(call, { user }, { environment }).then((jid) => ({ value: jid, retcode: 0 }))
        : services.launcher.runner(
            call,
            { user },
            {
              operator: 'waits',
              gather: (pieces) => sendPieces(pieces, client),
              started: (jid) => follow && client.notify(toOperator.started, jid),
              monitor: follow === 'progress' ? monitorOn(client) : undefined,
              signal: signals.of(client),
              environment,
            },
          ),
    ),
    answer(fromOperator.listKeys, () => services.store.keys()),
    answer(fromOperator.changeKeys, (change) => services.admission.change(change)),
    answer(fromOperator.importKeys, (keys) => services.admission.import(keys)),
    answer(fromOperator.listen, (tagGlob, client) => relayEvents(services.events, tagGlob, client, services.log)),
    answer(fromApi.actAs, async (identity, client) => {
      client.serve(routes(), null);
      return (await import('./access/user-routes')).serveUser(services, identity, client);
    }),
    answer(fromApi.metrics, async () => (await import('./metrics/report')).reportMetrics(services)),
    answer(fromApi.hook, ({ path, data }) => {
      const tag = `salt/netapi/hook${path}`;
      const fault = describeTagFault(tag);
      if (fault !== undefined) throw new BrineError(fault);
      services.events.fire(tag, () => data);
      return null;
    }),
  );
}

async function publish(
  { launcher, store, cluster }: MasterParts,
  publication: Publication,
  client: Channel,
  signals: ClientSignals,
): Promise<Selection> {
  await cluster.catchUp();
  const { selection, audience } = launcher.select(publication.target, publication.subset);
  if (!audience || audience.minions.length === 0) return selection;
  const feed = new JobFeed(client, store, publication.follow, audience.minions.length);
  const signal = publication.batch && publication.follow !== 'nothing' ? signals.of(client) : undefined;
  await launcher.dispatch(audience, { ...publication, signal }, feed);
  await client.whileOpen(feed.finished);
  return selection;
}

function monitorOn(client: Channel): RunnerExtras['monitor'] {
  return {
    update(progress) {
      if (!client.isCongested) client.notify(toOperator.progress, progress);
    },
    finish: (line) => client.notify(toOperator.progressEnded, line),
  };
}

/** `salt-run` puts the pieces together, so the master never holds a large answer whole. */
export async function sendPieces(pieces: AsyncIterable<Dict>, client: Channel): Promise<Dict> {
  for await (const piece of pieces) {
    client.notify(toOperator.piece, piece);
    await client.drained();
    if (!client.isOpen) break;
  }
  return dict();
}
