import { compileGlob, describeError, dict, type Dict } from '@brine/core';
import { Registry, returnOf } from '@brine/functions';
import { parseTarget, type Target } from '@brine/target';
import { answer, fromOperator, routes, toOperator } from '@brine/transport';
import type { Channel, Publication, Routes, Selection, TargetText } from '@brine/transport';
import type { EventBus } from './events';
import type { FileServer } from './fleet/file-server';
import { JobFeed } from './jobs/job-feed';
import type { Admission } from './keys/admission';
import { runnerFunctions } from './runners';
import type { RunnerContext } from './runners/context';

const MOST_UNREAD_EVENT_BYTES = 8 * 1024 * 1024;

export interface OperatorServices extends Omit<RunnerContext, 'gather'> {
  readonly admission: Admission;
  readonly events: EventBus;
  readonly files: FileServer;
}

/** All that may be asked over the master's socket, which only the master's own user can open. */
export function operatorRoutes(services: OperatorServices): Routes<Channel> {
  const runners = new Registry(runnerFunctions);
  return routes<Channel>(
    answer(fromOperator.preview, (text) => select(services, text).selection),
    answer(fromOperator.publish, (publication, client) => publish(services, publication, client)),
    answer(fromOperator.lend, (manifest, client) => {
      const chunk = (path: string, offset: number) => client.request(toOperator.lentChunk, { path, offset });
      return services.files.lend({ manifest, chunk, ended: client.closed });
    }),
    answer(fromOperator.runner, (call, client) => {
      const context: RunnerContext = { ...services, gather: (pieces) => sendPieces(pieces, client) };
      return returnOf(() => runners.get(call.fun).invoke(call, context));
    }),
    answer(fromOperator.listKeys, () => services.store.keys()),
    answer(fromOperator.changeKeys, (change) => services.admission.change(change)),
    answer(fromOperator.listen, (tagGlob, client) => relayEvents(services.events, tagGlob, client)),
  );
}

async function relayEvents(events: EventBus, tagGlob: string, client: Channel): Promise<null> {
  const isWanted = compileGlob(tagGlob);
  const stop = events.listen((tag, data) => {
    if (!isWanted(tag)) return;
    if (client.unsentBytes > MOST_UNREAD_EVENT_BYTES) client.close('events came faster than they were read');
    try {
      client.notify(toOperator.event, { tag, data });
    } catch (error) {
      // An event that is too large to send must not fail the job that fired it.
      client.notify(toOperator.event, { tag, data: dict({ _trimmed: describeError(error) }) });
    }
  });
  await client.closed.finally(stop);
  return null;
}

function select({ roster, settings }: OperatorServices, text: TargetText): { selection: Selection; target?: Target } {
  let target: Target;
  try {
    target = parseTarget(text.expression, { ...text, nodegroups: settings.nodegroups });
  } catch (error) {
    return { selection: { kind: 'bad-target', message: describeError(error) } };
  }
  return { selection: { kind: 'selected', ...roster.select(target) }, target };
}

async function publish(services: OperatorServices, publication: Publication, client: Channel): Promise<Selection> {
  const { target: text, calls, user, timeoutSeconds, whenOnlineSeconds, follow } = publication;
  const { selection, target } = select(services, text);
  if (selection.kind !== 'selected' || !target || selection.minions.length === 0) return selection;

  const feed = new JobFeed(client, services.store, follow, selection.minions.length);
  const waitsUntil = whenOnlineSeconds === undefined ? undefined : Math.round(Date.now() + whenOnlineSeconds * 1000);
  await services.jobs.dispatch({
    ...selection,
    job: { calls, user, target: text.expression, targetType: text.type, waitsUntil },
    target,
    patienceMs: timeoutSeconds * 1000,
    watcher: feed,
  });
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
