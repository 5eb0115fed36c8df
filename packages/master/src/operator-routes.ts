import { dict, type Call, type Dict, type FunctionReturn } from '@brine/core';
import { answer, fromOperator, routes, toOperator } from '@brine/transport';
import type { Channel, Publication, Routes, Selection } from '@brine/transport';
import { relayEvents } from './event-relay';
import { ClientSignals } from './client-signals';
import { JobFeed } from './jobs/job-feed';
import type { MasterParts, RunnerExtras } from './runners/context';

/** All that may be asked over the master's socket, which only the master's own user can open. */
export function operatorRoutes(services: MasterParts): Routes<Channel> {
  const signals = new ClientSignals();
  return routes<Channel>(
    answer(fromOperator.preview, (text) => services.launcher.select(text).selection),
    answer(fromOperator.publish, (publication, client) => publish(services, publication, client, signals)),
    answer(fromOperator.stop, (_, client) => signals.stop(client)),
    answer(fromOperator.lend, (manifest, client) => {
      const chunk = (path: string, offset: number) => client.request(toOperator.lentChunk, { path, offset });
      return services.files.lend({ manifest, chunk, ended: client.closed });
    }),
    answer(fromOperator.runner, ({ call, user, environment, follow }, client) =>
      follow === 'nothing'
        ? startRunner(services, call, user, environment)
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
  );
}

async function publish(
  { launcher, store }: MasterParts,
  publication: Publication,
  client: Channel,
  signals: ClientSignals,
): Promise<Selection> {
  const { selection, audience } = launcher.select(publication.target, publication.subset);
  if (!audience || audience.minions.length === 0) return selection;
  const feed = new JobFeed(client, store, publication.follow, audience.minions.length);
  const signal = publication.batch && publication.follow !== 'nothing' ? signals.of(client) : undefined;
  await launcher.dispatch(audience, { ...publication, signal }, feed);
  await client.whileOpen(feed.finished);
  return selection;
}

/** Gives the job's id as soon as it is stored. */
function startRunner(
  { launcher }: MasterParts,
  call: Call,
  user: string,
  environment: RunnerExtras['environment'],
): Promise<FunctionReturn> {
  return new Promise((resolve, reject) => {
    const started = (jid: string): void => resolve({ value: jid, retcode: 0 });
    launcher.assertRunner(call.fun);
    launcher.runner(call, { user }, { operator: 'has left', started, environment }).catch(reject);
  });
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
async function sendPieces(pieces: AsyncIterable<Dict>, client: Channel): Promise<Dict> {
  for await (const piece of pieces) {
    client.notify(toOperator.piece, piece);
    await client.drained();
    if (!client.isOpen) break;
  }
  return dict();
}
