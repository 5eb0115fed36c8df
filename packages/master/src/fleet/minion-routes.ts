import { BrineError, dict, encodedOnce, type Dict, type Logger } from '@brine/core';
import { answer, fromMinion, hear, routes, type Routes } from '@brine/transport';
import type { EventBus } from '../events';
import type { JobBoard } from '../jobs/job-board';
import type { JobSecrets } from '../jobs/job-secrets';
import type { Mine } from '../mine/mine';
import { selfStartedRoutes } from '../jobs/self-started';
import type { Sources } from '../sources/sources';
import type { Compiles } from './compiles';
import type { FileServer } from './file-server';
import { eventRoutes, fireStart } from './minion-events';
import type { Plans } from './plans';
import type { Roster } from './roster';
import type { Session } from './session';

export interface MinionServices {
  readonly roster: Roster;
  readonly jobs: JobBoard;
  readonly jobSecrets: JobSecrets;
  readonly compiles: Compiles;
  readonly files: FileServer;
  readonly sources: Sources;
  readonly events: EventBus;
  readonly mine: Mine;
  readonly plans: Plans;
  readonly log: Logger;
}

/** All that an accepted minion may ask. Each handler takes the minion from the session, never from the message. */
export function minionRoutes(services: MinionServices): Routes<Session> {
  const { jobs, jobSecrets, compiles, files, sources, events } = services;
  const { commons } = services.roster;
  const reading = <T>(session: Session, jid: string | null | undefined, read: (snapshot?: string) => Promise<T>) =>
    session.allowance.reading(session.channel, async () => read(await sources.snapshotFor(session, jid)));
  return routes<Session>(
    answer(fromMinion.announce, async ({ grains, opts }, session) => {
      session.learn({ grains: commons.mapping(grains), opts: commons.mapping(opts) });
      if (session.role === 'daemon') await jobs.expect(session);
      return refreshPillar(services, session);
    }),
    answer(fromMinion.report, ({ jids }, session) => join(services, session, jids)),
    answer(fromMinion.pillar, ({ jid, ...request }, session) =>
      session.allowance.rendering(async () =>
        compiles.pillar(session, request, await sources.snapshotFor(session, jid)),
      ),
    ),
    answer(fromMinion.compile, (body, session) => {
      body.functions = commons.text(body.functions);
      return session.allowance.rendering(() => compiles.states(session, body));
    }),
    answer(fromMinion.compileDelayed, (body, session) =>
      session.allowance.rendering(() => compiles.delayed(session, body)),
    ),
    answer(fromMinion.environments, async (jid, session) =>
      files.environments(await sources.snapshotFor(session, jid)),
    ),
    answer(fromMinion.manifest, async ({ saltenv, knownDigest, jid }, session) => {
      const survey = await reading(session, jid, (snapshot) => files.survey(saltenv, snapshot));
      return survey.digest === knownDigest ? { digest: knownDigest } : survey;
    }),
    answer(fromMinion.site, (jid, session) => reading(session, jid, (snapshot) => files.site(snapshot))),
    answer(fromMinion.fileChunk, ({ saltenv, path, offset, jid }, session) =>
      reading(session, jid, (snapshot) => files.chunk(saltenv, path, offset, snapshot)),
    ),
    answer(fromMinion.take, ({ jid, pid }, session) => jobs.grant(session, jid, pid)),
    hear(fromMinion.decline, (refusal, session) => jobs.takeRefusal(session, refusal)),
    answer(fromMinion.register, ({ calls, user }, session) =>
      jobs.register(session, jobSecrets.ofRegistered(calls, session), user),
    ),
    hear(fromMinion.progress, (progress, { id }, bytes) => jobs.takeProgress(id, progress, bytes)),
    hear(fromMinion.reveal, ({ jid, result }, { id }) => jobs.takeRevealed(id, jid, result)),
    ...selfStartedRoutes(jobs, jobSecrets),
    ...eventRoutes(events),
    answer(fromMinion.readMine, (query, session) => services.mine.read(session, query)),
    answer(fromMinion.editMine, (edit, session) => services.mine.edit(session, edit)),
    answer(fromMinion.plan, (jid, { id, allowance, channel }) =>
      allowance.reading(channel, () => services.plans.sealedFor(id, jid)),
    ),
    answer(fromMinion.end, async ({ jid, ending }, { id }) => {
      await jobs.takeEnding(id, jid, { ...ending, result: ending.result && encodedOnce(ending.result) });
      return null;
    }),
  );
}

async function refreshPillar({ compiles, events }: MinionServices, session: Session): Promise<Dict> {
  const pillar = await session.allowance.rendering(() => compiles.pillar(session, {}));
  events.fire(`minion/refresh/${session.id}`, () => dict({ 'Minion data cache refresh': session.id }), undefined, {
    kind: 'presence',
    minion: session.id,
  });
  return pillar;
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
  fireStart(events, session);
  await jobs.offerWaiting(id);
  return null;
}

function dismissOlder(older: Session | undefined, log: Logger): void {
  if (!older) return;
  log.warn(`a newer connection of ${older.id} replaces the older; if this goes on, two hosts share its id and key`);
  older.channel.close('a newer connection with the same id and key has replaced this one');
}
