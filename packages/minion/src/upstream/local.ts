import { answerCallback, Compiler, isOwnPillar, ledgerInMemory, openScopeIn, stateFileRoots } from '@brine/compiler';
import {
  hasTransforms,
  surveySite,
  type CompileFacts,
  type FileRoots,
  type RenderLedger,
  type Shelf,
  type Trees,
} from '@brine/compiler';
import type { MinionSettings } from '@brine/config';
import { dict, Secrets, unlessAborted, type CompileResult, type DelayedRequest } from '@brine/core';
import type { Awaitable, Dict, LocalFileSource, Logger, MinionFacts, PillarRequest, SentEvent } from '@brine/core';
import { callerOf, Registry, type HostContext, type HostFunction, type PureContext } from '@brine/functions';
import { hostFunctions } from '@brine/modules';
import type { MineQuery, TargetedMinion } from '@brine/target';
import { LocalMine } from '../mine/local-mine';
import type { OnMaster } from './on-master';
import type { Compilation, Compiled, MineKeeper, SiteSource, Upstream } from './upstream';

/** The trees of a masterless minion that has git remotes. */
export interface LocalGit {
  /** Outside a job, they are the newest. */
  treesOf(jid: string | undefined): Trees;
  readonly during: NonNullable<Upstream['during']>;
}

/** A masterless minion's upstream: the master's compiler, joined by a function call in place of the network. */
export class LocalUpstream implements Upstream {
  readonly secrets: Secrets;
  readonly mine: Pick<MineKeeper, 'edit'> & { read(query: MineQuery, asker: TargetedMinion): Awaitable<Dict> };
  readonly sendEvent: ((event: SentEvent) => Promise<void>) | undefined;
  readonly during: Upstream['during'];
  readonly #settings: MinionSettings;
  readonly #compiler: Compiler;
  readonly #folders: FileRoots;
  readonly #git: LocalGit | undefined;
  readonly #hostFunctions: Registry<HostFunction>;
  readonly #ledgers = new WeakMap<Compilation['job'], RenderLedger<CompileResult>>();

  constructor(settings: MinionSettings, log: Logger, shelf?: Shelf, onMaster?: OnMaster, git?: LocalGit) {
    const master = onMaster?.master;
    this.secrets = master?.secrets ?? new Secrets();
    this.sendEvent = master && ((event) => master.sendEvent(event));
    this.#hostFunctions = new Registry([...hostFunctions, ...(onMaster?.functions ?? [])]);
    this.#settings = settings;
    this.mine = master
      ? { read: (query) => master.readMine(query), edit: () => ['an orchestration has no entries in the mine'] }
      : new LocalMine(settings.cachedir, settings.nodegroups);
    this.#compiler = new Compiler({ settings, log: this.secrets.guard(log), shelf });
    this.#folders = stateFileRoots(settings);
    this.#git = git;
    this.during = git?.during;
  }

  announce(facts: MinionFacts, signal: AbortSignal): Promise<Dict> {
    return this.pillar(facts, {}, signal);
  }

  pillar(facts: MinionFacts, request: PillarRequest, signal: AbortSignal, jid?: string): Promise<Dict> {
    const host = { files: this.#roots(jid), cacheDir: this.#settings.cachedir, signal, origin: 'template' } as const;
    return this.#compiler.compilePillar(this.#factsForCompile(facts, jid), request, (context: PureContext) =>
      callerOf<HostContext>(this.#hostFunctions, () => ({ ...context, ...host })),
    );
  }

  async compile({ job, facts, request, hostFor, transforms, prepareTransforms }: Compilation): Promise<Compiled> {
    const { saltenv, pillarenv } = request;
    if (request.goal === 'catalog' && hasTransforms(this.#roots(job.jid), 'base')) await prepareTransforms?.();
    const pillar = await this.pillar(facts, { saltenv, pillarenv }, job.signal, job.jid);
    const compiled = await unlessAborted(
      job.signal,
      this.#compiler.compile(this.#factsForCompile(facts, job.jid, pillar), request, pillar, {
        functions: hostFor(pillar),
        transforms,
      }),
    );
    const answer = await openScopeIn(this.#ledgerOf(job), { result: compiled, scope: compiled.scope });
    return { ...answer, pillar: isOwnPillar(request, facts.opts, this.#settings) ? pillar : undefined };
  }

  compileDelayed({ job, facts, request, hostFor, transforms }: Compilation<DelayedRequest>): Promise<Compiled> {
    return answerCallback(this.#ledgerOf(job), request, async (order) => {
      const compiled = await unlessAborted(
        job.signal,
        this.#compiler.compileDelayed(
          this.#factsForCompile({ ...facts, grains: request.grains }, job.jid, order.pillar),
          order,
          {
            functions: hostFor(order.pillar),
            transforms,
          },
        ),
      );
      return { result: compiled, scope: compiled.scope };
    });
  }

  async fireStateEvent(jid: string, name: string, data: Dict): Promise<void> {
    await this.sendEvent?.({
      tag: `salt/state_result/${jid}/${this.#settings.id}/${name}`,
      data,
      preload: dict({ jid }),
    });
  }

  files(_signal?: AbortSignal, jid?: string): LocalFileSource {
    return this.#roots(jid);
  }

  async site(_signal?: AbortSignal, jid?: string, saltenv?: string): Promise<SiteSource> {
    const roots = this.#roots(jid);
    const only = [this.#settings.saltenv, saltenv].flatMap((name) => name ?? []);
    const { environments } = await surveySite(roots, { only });
    return { environments, read: (saltenv, path) => roots.read(saltenv, path) };
  }

  #roots(jid: string | undefined): FileRoots {
    return this.#git?.treesOf(jid).states ?? this.#folders;
  }

  #factsForCompile(facts: MinionFacts, jid: string | undefined, pillar?: Dict): CompileFacts {
    const mine: CompileFacts['mine'] = (query) => this.mine.read(query, { ...facts, pillar });
    const trees = this.#git?.treesOf(jid);
    return {
      ...facts,
      mine,
      trees,
      secrets: { known: this.secrets.list(), tell: (secrets) => this.secrets.add(secrets) },
    };
  }

  #ledgerOf(job: Compilation['job']): RenderLedger<CompileResult> {
    const ledger = this.#ledgers.get(job) ?? ledgerInMemory();
    this.#ledgers.set(job, ledger);
    return ledger;
  }
}
