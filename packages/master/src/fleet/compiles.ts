import { answerCallback, isOwnPillar, markedSecrets, openScopeIn, type RenderLedger } from '@brine/compiler';
import type { TreeSettings } from '@brine/config';
import { BrineError, describeError, dict, PILLAR_ERRORS_KEY, Secrets, secretsIn, SLOW_GRAINS, str } from '@brine/core';
import type { Call, Dict, LogLine, PillarRequest } from '@brine/core';
import { fromMaster, type BodyOf, type fromMinion } from '@brine/transport';
import type { Cluster } from '../cluster/cluster';
import { toPeer } from '../cluster/messages';
import type { Launcher } from '../launch/launcher';
import type { CompileKind, Tally } from '../metrics/tally';
import type { Mine } from '../mine/mine';
import type { RenderShelf } from '../render/lasting-renders';
import type { EncodedCompile } from '../render/messages';
import type { RenderPool } from '../render/pool';
import { storedLedger } from '../render/stored-ledger';
import { compileTask, delayedTask, pillarTask, type RenderTask } from '../render/tasks';
import type { Sources } from '../sources/sources';
import type { Roster } from './roster';
import type { Session } from './session';
import { askingRunners, readingMine } from './template-calls';

export interface CompileParts {
  readonly settings: TreeSettings;
  readonly roster: Roster;
  readonly renderers: RenderPool;
  readonly tally: Tally;
  readonly renders: RenderShelf;
  readonly cluster: Cluster;
  readonly mine: Mine;
  readonly sources: Sources;
  /** It starts after the compiles, which it needs. */
  readonly launcher: () => Launcher;
  /** For the records of delayed renders, which hold pillar. */
  readonly sealingKey: Uint8Array;
}

/** Compiles for a minion: its pillar, its catalogs, and the delayed renders that those call. */
export class Compiles {
  constructor(private readonly parts: CompileParts) {}

  async pillar(session: Session, request: PillarRequest, snapshot = this.parts.sources.newest): Promise<Dict> {
    const { roster, cluster } = this.parts;
    const { id, facts, role, channel } = session;
    const isOwn = this.#isOwnPillar(session, request, snapshot);
    // A pillar that runs away is a pillar with a fault: its minion still joins, and answers all but state runs.
    const pillar = await this.#renderPillar(session, request, snapshot).catch((error: unknown) =>
      dict({ [PILLAR_ERRORS_KEY]: [describeError(error)] }),
    );
    const isCurrent = channel.isOpen && facts === session.facts;
    if (!isCurrent || !isOwn) return pillar;

    // Jobs go to the daemon, so while there is one, targets are matched on what it has announced.
    if (role === 'daemon' || !roster.isConnected(id)) await roster.remember(id, facts.grains, pillar);
    else if (!roster.knows(id, facts.grains, pillar)) {
      roster.daemonOf(id)?.channel.notify(fromMaster.refresh, null);
      cluster.peerHolding(id)?.notify(toPeer.refresh, id);
    }
    return pillar;
  }

  async states(session: Session, { jid, ticket, ...order }: BodyOf<typeof fromMinion.compile>) {
    const { sources, roster } = this.parts;
    const { id, facts } = session;
    const snapshot = await sources.snapshotFor(session, jid);
    const pillar = await this.pillar(session, order.request, snapshot);
    const task = compileTask(
      { ...order, facts, pillar, snapshot, secrets: roster.secretsOf(id) },
      hostOf(session, ticket, pillar),
    );
    const { log, ...compiled } = await this.#compile(
      'states',
      session,
      this.#servingMinion(session, task, order.request),
    );
    const answer = await openScopeIn(this.#ledger(session, jid), compiled);
    return { ...answer, log, pillar: this.#isOwnPillar(session, order.request, snapshot) ? pillar : undefined };
  }

  async delayed(session: Session, { jid, ticket, request, ...rest }: BodyOf<typeof fromMinion.compileDelayed>) {
    const { id, facts, channel } = session;
    request.grains.set('id', id);
    let log: LogLine[] = [];
    const answer = await answerCallback(this.#ledger(session, jid), request, async (order) => {
      const subject = { facts: { ...facts, grains: request.grains }, secrets: this.parts.roster.secretsOf(session.id) };
      const snapshot = await this.parts.sources.snapshotFor(session, jid);
      const task = delayedTask({ ...rest, ...subject, order, snapshot }, hostOf(session, ticket));
      const compiled = await this.#compile('delayed', session, this.#servingMinion(session, task));
      // A repeat is answered from the store, and tells of no secret.
      await session.secretsHeard;
      // Its host calls may have failed only for want of a connection, so it must not become the answer to a repeat.
      if (!channel.isOpen) throw new BrineError('the minion that asked has gone');
      log = compiled.log;
      return compiled;
    });
    return { ...answer, log };
  }

  async #compile(kind: CompileKind, { channel }: Session, task: RenderTask<EncodedCompile>) {
    const { renderers, tally } = this.parts;
    const { reuses, ...compiled } = await tally.timeCompile(kind, renderers.run(task, channel));
    tally.reuses += reuses;
    return compiled;
  }

  /** The pillar of a job that began before the last fetch is for that job alone. */
  #isOwnPillar({ facts }: Session, request: PillarRequest, snapshot: string | undefined): boolean {
    const { settings, sources } = this.parts;
    return snapshot === sources.newest && isOwnPillar(request, facts.opts, settings);
  }

  async #renderPillar(session: Session, request: PillarRequest, snapshot: string | undefined): Promise<Dict> {
    const { renderers, launcher, tally } = this.parts;
    const ofRunners = new Set<string>();
    const compile = pillarTask(session.facts, { ...request, pillarOverride: undefined }, snapshot);
    const asking = askingRunners(compile, launcher(), (secrets) => secrets.forEach((secret) => ofRunners.add(secret)));
    const task = this.#servingMinion(session, asking);
    const pillar = await tally.timeCompile('pillar', renderers.run(task, session.channel));
    // A runner may have handed the template other minions' secrets, of which this one learns only those that it is sent.
    if (ofRunners.size > 0) task.onSecrets?.(secretsIn(pillar, [...ofRunners]));
    return pillar;
  }

  /** `request` is for a compile that takes values from the minion, which are its own to hide and not the master's. */
  #servingMinion<Result>(session: Session, task: RenderTask<Result>, request?: PillarRequest): RenderTask<Result> {
    const { roster, settings } = this.parts;
    const onSecrets = (secrets: string[]): void => {
      const given = new Secrets(markedSecrets(request?.pillarOverride ?? null, settings.secret_pillar));
      roster.noteSecrets(
        session.id,
        secrets.filter((secret) => !given.has(secret)),
      );
      session.tellSecrets(secrets);
    };
    const reading = readingMine(task, (query) => this.parts.mine.read(session, query));
    return { ...askingForGrains(session, reading), onSecrets };
  }

  #ledger({ id }: Session, jid: string): RenderLedger<Uint8Array> {
    return storedLedger(this.parts.renders, this.parts.sealingKey, { jid, minion: id });
  }
}

/** Sends a template's host calls to its minion. The first brings the pillar, if the minion does not have it. */
function hostOf({ channel }: Session, ticket: number, pillar?: Dict) {
  let unsent = pillar;
  return (call: Call) => {
    const asked = channel.request(fromMaster.hostCall, { ticket, call, pillar: unsent });
    unsent = undefined;
    return asked;
  };
}

/** Any render may need a slow grain of its minion, even a pillar, whose other host calls stay on the master. */
function askingForGrains<Result>({ channel }: Session, task: RenderTask<Result>): RenderTask<Result> {
  return {
    ...task,
    makeHostCall: (call, ...rest) =>
      call.fun === SLOW_GRAINS
        ? channel.request(fromMaster.slowGrains, call.args.map(str))
        : task.makeHostCall(call, ...rest),
  };
}
