import { isOwnPillar } from '@brine/compiler';
import type { TreeSettings } from '@brine/config';
import { BrineError, describeError, dict, PILLAR_ERRORS_KEY } from '@brine/core';
import type { Call, Dict, Logger, PillarRequest } from '@brine/core';
import { answer, beat, fromMaster, fromMinion, hear, routes, type BodyOf, type Routes } from '@brine/transport';
import type { EventBus } from '../events';
import type { JobBoard } from '../jobs/job-board';
import type { RenderPool } from '../render/pool';
import { compileTask, pillarTask } from '../render/tasks';
import type { FileServer } from './file-server';
import type { Roster } from './roster';
import type { Session } from './session';

export interface MinionServices {
  readonly settings: TreeSettings;
  readonly roster: Roster;
  readonly jobs: JobBoard;
  readonly renderers: RenderPool;
  readonly files: FileServer;
  readonly events: EventBus;
  readonly log: Logger;
}

/** All that an accepted minion may ask. Each handler takes the minion from the session, never from the message. */
export function minionRoutes(services: MinionServices): Routes<Session> {
  const { jobs, files, events } = services;
  return routes<Session>(
    hear(beat, () => undefined),
    answer(fromMinion.announce, (facts, session) => {
      session.learn(facts);
      return session.rendering(() => compilePillar(services, session, {}));
    }),
    answer(fromMinion.report, ({ jids }, session) => join(services, session, jids)),
    answer(fromMinion.pillar, (request, session) => session.rendering(() => compilePillar(services, session, request))),
    answer(fromMinion.compile, (body, session) => session.rendering(() => compile(services, session, body))),
    answer(fromMinion.environments, () => files.environments()),
    answer(fromMinion.manifest, async ({ saltenv, knownDigest }) => {
      const survey = await files.survey(saltenv);
      return survey.digest === knownDigest ? { digest: knownDigest } : survey;
    }),
    answer(fromMinion.fileChunk, ({ saltenv, path, offset }) => files.chunk(saltenv, path, offset)),
    answer(fromMinion.register, ({ calls, user }, session) => jobs.register(session, calls, user)),
    hear(fromMinion.progress, (progress, { id }) => jobs.takeProgress(id, progress)),
    hear(fromMinion.stateEvent, ({ jid, name, data }, { id }) => {
      const tag = `salt/state_result/${jid}/${id}/${name}`;
      events.fire(tag, () => dict({ id, tag, data, pretag: null, cmd: '_minion_event' }));
    }),
    answer(fromMinion.end, async ({ jid, ending }, { id }) => {
      await jobs.takeEnding(id, jid, ending);
      return null;
    }),
  );
}

async function join(
  { roster, jobs, events, log }: MinionServices,
  session: Session,
  heldJids: string[],
): Promise<null> {
  const { id, role, channel } = session;
  if (role !== 'daemon') throw new BrineError('only a daemon gets jobs');
  if (roster.daemonOf(id) === session) throw new BrineError('this connection already gets jobs');
  dismissOlder(roster.daemonOf(id), log);
  await jobs.reconcile(session, new Set(heldJids));
  if (!channel.isOpen) return null;
  // Another may have joined meanwhile.
  dismissOlder(roster.daemonOf(id), log);
  roster.attach(session);
  session.markJoined();
  log.info(`${id} has connected`);
  void channel.closed.then(({ reason }) => log.info(`${id} has disconnected: ${reason}`));
  const tag = `salt/minion/${id}/start`;
  events.fire(tag, () => dict({ id, tag, data: `Minion ${id} started`, pretag: null, cmd: '_minion_event' }));
  return null;
}

function dismissOlder(older: Session | undefined, log: Logger): void {
  if (!older) return;
  log.warn(`a newer connection of ${older.id} replaces the older; if this goes on, two hosts share its id and key`);
  older.channel.close('a newer connection with the same id and key has replaced this one');
}

async function compilePillar(
  { settings, roster, renderers }: MinionServices,
  session: Session,
  request: PillarRequest,
): Promise<Dict> {
  const { id, facts, role, channel } = session;
  // A pillar that runs away is a pillar with a fault: its minion still joins, and answers all but state runs.
  const pillar = await renderers
    .run(pillarTask(facts, { ...request, pillarOverride: undefined }), channel)
    .catch((error: unknown) => dict({ [PILLAR_ERRORS_KEY]: [describeError(error)] }));
  const isCurrent = channel.isOpen && facts === session.facts;
  if (!isCurrent || !isOwnPillar(request, facts.opts, settings)) return pillar;

  // Jobs go to the daemon, so while there is one, targets are matched on what it has announced.
  const daemon = role === 'caller' ? roster.daemonOf(id) : undefined;
  if (!daemon) await roster.remember(id, facts.grains, pillar);
  else if (!roster.knows(id, facts.grains, pillar)) daemon.channel.notify(fromMaster.refresh, null);
  return pillar;
}

async function compile(services: MinionServices, session: Session, body: BodyOf<typeof fromMinion.compile>) {
  const { ticket, request, functions } = body;
  const { facts, channel } = session;
  const pillar = await compilePillar(services, session, request);
  let unsentPillar: Dict | undefined = pillar;
  const askMinion = (call: Call) => {
    const asked = channel.request(fromMaster.hostCall, { ticket, call, pillar: unsentPillar });
    unsentPillar = undefined;
    return asked;
  };
  const result = await services.renderers.run(compileTask({ facts, request, pillar, functions }, askMinion), channel);
  return { result, pillar: isOwnPillar(request, facts.opts, services.settings) ? pillar : undefined };
}
