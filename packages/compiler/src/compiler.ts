import type { TreeSettings } from '@brine/config';
import { BrineError, decodeAs, deepCopy, describeError, isList, PILLAR_ERRORS_KEY, str } from '@brine/core';
import type { CompileRequest, Dict, FunctionCaller, Logger, PillarRequest, Value } from '@brine/core';
import { pureFunctions, Registry, type PureContext } from '@brine/functions';
import { Renderer, type RenderedData, type RenderOptions, type TemplateSource } from '@brine/render';
import { CatalogCache } from './cache/catalog-cache';
import { askingOnce } from './cache/questions';
import type { Shelf } from './cache/shelf';
import { compileDelayed, type DelayedOrder } from './delayed/compile-delayed';
import { recordSchema } from './delayed/record';
import { withSlowGrains, type CompileFacts, type GrainGuard } from './grain-guard';
import { OwnData } from './own-data';
import { PillarCompile, type PillarHost } from './pillar/compile-pillar';
import { overridden } from './pillar/merge';
import { FileRoots, stateFileRoots } from './roots/file-roots';
import { openScope, type Toolkit } from './scope';
import { CompileSecrets } from './secrets/compile-secrets';
import { Keyring, type KeyFolders } from './secrets/keyring';
import { markedSecrets } from './secrets/marked';
import { compileStates, type Compiled, type StateJob } from './states/compile-states';
import { optsWithin, pillarSettings, stateSettings } from './steering';
import type { TransformRunner } from './transforms/runner';

const DELAYED_CACHE_LIMITS = { entries: 200, bytes: 16 * 2 ** 20 };

export interface CompilerOptions {
  readonly settings: TreeSettings & KeyFolders;
  /** What pillar templates see as `opts`. A minion that compiles for itself gives none, and they see its own. */
  readonly masterOpts?: Dict | undefined;
  readonly log: Logger;
  readonly shelf?: Shelf | undefined;
}

/** What answers a compile's host calls, and where its transforms run. */
export interface CompileHost {
  readonly functions: FunctionCaller;
  readonly transforms: TransformRunner;
}

/** From a tree to pillar and catalogs. It is long-lived, and any number of compiles may be under way in it. */
export class Compiler {
  /** By the grains that each is a copy of. */
  readonly #untouched = new WeakMap<Dict, OwnData>();
  readonly #settings: TreeSettings;
  readonly #masterOpts: Dict | undefined;
  readonly #toolkit: Omit<Toolkit, 'secrets'>;
  readonly #keyring: Keyring;
  readonly #stateRoots: FileRoots;
  readonly #pillarRoots: FileRoots;
  readonly #cache: CatalogCache;
  readonly #shelf: Shelf | undefined;
  /** Apart from the other, so that one long loop cannot push the fleet's catalogs out. */
  readonly #delayedCache: CatalogCache;

  constructor({ settings, masterOpts, log, shelf }: CompilerOptions) {
    this.#shelf = shelf;
    this.#settings = settings;
    this.#masterOpts = masterOpts;
    this.#toolkit = { renderer: new Renderer(), pureFunctions: new Registry(pureFunctions), log };
    this.#keyring = new Keyring(settings, settings);
    this.#stateRoots = stateFileRoots(settings);
    this.#pillarRoots = new FileRoots(settings.pillar_roots);
    this.#cache = new CatalogCache(this.#stateRoots);
    this.#delayedCache = new CatalogCache(this.#stateRoots, DELAYED_CACHE_LIMITS);
  }

  /** How many compiles have reused a cached result since this was last asked. */
  takeReuses(): number {
    const reuses = this.#cache.reuses + this.#delayedCache.reuses;
    this.#cache.reuses = this.#delayedCache.reuses = 0;
    return reuses;
  }

  /**
   * A fault is listed under `_errors`, beside all that did render. `log` is as for `compile`, but pillar templates
   * may print other minions' secrets, so a master passes over it unless `pillar_safe_render_error` is off.
   */
  async compilePillar(facts: CompileFacts, request: PillarRequest, host: PillarHost, log?: Logger): Promise<Dict> {
    const secrets = this.#secretsFor(facts, askedIn(request));
    try {
      return await withSlowGrains(secrets.notingLookUps(facts), (guard) =>
        new PillarCompile({
          toolkit: { ...this.#toolkit, secrets, draw: facts.rehearsal?.draw },
          settings: pillarSettings(this.#settings, facts.opts, request),
          stateRoots: this.#rootsFor(facts),
          trees: facts.trees,
          pillarRoots: this.#pillarRoots,
          facts: guard.facts,
          guard,
          masterOpts: this.#masterOpts,
          host: (context) => guard.host(secrets.notingAnswers(host(context))),
          override: request.pillarOverride,
          log,
        }).run(),
      );
    } catch (error) {
      if (!(error instanceof BrineError)) throw error;
      facts.rehearsal?.onFault(error);
      return new Map([[PILLAR_ERRORS_KEY, [describeError(error)]]]);
    }
  }

  /**
   * `pillar` is the compiled pillar, without the request's `pillarOverride`, and is left as it is.
   * A catalog or view may be the very object that another call got, so it must not be changed.
   * `log` takes what this compile logs, in place of the compiler's own. At debug level it gets each rendered text.
   */
  async compile(
    facts: CompileFacts,
    request: CompileRequest,
    pillar: Dict,
    host: CompileHost,
    log?: Logger,
  ): Promise<Compiled> {
    const pillarErrors = pillar.get(PILLAR_ERRORS_KEY);
    if (isList(pillarErrors) && pillarErrors.length > 0) {
      return { kind: 'failed', stage: 'pillar', errors: pillarErrors.map(str) };
    }
    const override = request.pillarOverride ?? null;
    const secrets = this.#secretsFor(facts, [pillar, askedIn(request)]);
    secrets.add(markedSecrets(override, this.#settings.secret_pillar));
    secrets.tellOfThoseIn(() => override);
    return concluding(facts, secrets, (guard) =>
      compileStates(this.#jobFor(guard, request, pillar, { host, log, secrets })),
    );
  }

  /** Renders one delayed block or file into a catalog of its own. */
  compileDelayed(facts: CompileFacts, order: DelayedOrder, host: CompileHost, log?: Logger): Promise<Compiled> {
    const secrets = this.#secretsFor(facts, [order.pillar, order.prevRet]);
    secrets.hidden.add(markedSecrets(order.pillar, this.#settings.secret_pillar));
    return concluding(facts, secrets, (guard) => {
      const record = decodeAs(recordSchema, order.record);
      for (const { grains, prevRet = null, runs } of [record.stage, ...record.ancestry.stages]) {
        secrets.provenance.foreign.push([grains, prevRet, runs.map(({ answers }) => answers)]);
      }
      const request: CompileRequest = { ...record.request, source: { kind: 'sls', names: [] }, goal: 'catalog' };
      return compileDelayed(
        this.#jobFor(guard, request, order.pillar, { host, log, secrets }, order.prevRet),
        record,
        order,
      );
    });
  }

  /** `foreign` is what the compile is handed, beside the minion's facts, that is not from a file of its own reading. */
  #secretsFor({ grains, opts, secrets: link, rehearsal }: CompileFacts, foreign: Value): CompileSecrets {
    const secrets = new CompileSecrets({
      keyring: rehearsal?.keyring ?? this.#keyring,
      settings: this.#settings,
      log: this.#toolkit.log,
      link,
      onFound: rehearsal?.onSecrets,
    });
    secrets.provenance.foreign.push(grains, opts, foreign);
    return secrets;
  }

  /** Renders one file of the operator's that belongs to no tree, such as a reaction. */
  async renderOwn(
    facts: CompileFacts,
    source: TemplateSource,
    options: RenderOptions,
    host: PillarHost,
  ): Promise<RenderedData> {
    const secrets = this.#secretsFor(facts, [...(options.variables?.values() ?? [])]);
    const data = this.#untouched.get(facts.grains) ?? new OwnData(facts, this.#settings);
    this.#untouched.delete(facts.grains);
    const { grains, opts } = data;
    const inputs = { id: () => facts.id, grains, opts, pillar: new Map(), files: this.#rootsFor(facts), host };
    const { renderer, pureFunctions, log } = this.#toolkit;
    const { templates } = openScope({ renderer, pureFunctions, log, secrets }, this.#settings, inputs);
    const rendered = await templates.renderData(source, options);
    if (!data.mayHaveChanged) this.#untouched.set(facts.grains, data);
    if (secrets.found.length > 0) throw new BrineError(`${source.path} cannot hold secrets; keep them in pillar`);
    return rendered;
  }

  #rootsFor({ trees }: CompileFacts): FileRoots {
    return trees?.states ?? this.#stateRoots;
  }

  /** What the file templates of a run would see, for rendering them where there is no minion. */
  scopeOfRun(facts: CompileFacts, request: PillarRequest, pillar: Dict, host: FunctionCaller): PureContext {
    const { id, grains, opts, rehearsal } = facts;
    const settings = stateSettings(this.#settings, opts, request);
    const toolkit = { ...this.#toolkit, secrets: this.#secretsFor(facts, pillar), draw: rehearsal?.draw };
    return openScope(toolkit, settings, {
      ...{
        id: () => id,
        grains: deepCopy(grains).set('id', id),
        pillar,
        files: this.#rootsFor(facts),
        host: () => host,
      },
      opts: optsWithin(settings, opts, { id }),
    });
  }

  #jobFor(
    guard: GrainGuard,
    request: CompileRequest,
    pillar: Dict,
    { host, log, secrets }: { host: CompileHost; log: Logger | undefined; secrets: CompileSecrets },
    prevRet?: Dict,
  ): StateJob {
    const { facts } = guard;
    const { id } = facts;
    const settings = stateSettings(this.#settings, facts.opts, request);
    const saltenv = settings.saltenv ?? (request.source.kind === 'sls' ? 'base' : null);
    const originalData = () => ({
      grains: deepCopy(facts.grains).set('id', id),
      pillar: overridden(pillar, request.pillarOverride, settings),
      prevRet: prevRet && deepCopy(prevRet),
    });
    const opts = optsWithin(settings, facts.opts, { id, saltenv, test: request.test });
    const data = originalData();
    const functions = guard.host(secrets.notingAnswers(host.functions, { tells: true }));
    return {
      toolkit: {
        ...this.#toolkit,
        secrets,
        log: secrets.hidden.guard(log ?? this.#toolkit.log),
        draw: facts.rehearsal?.draw,
      },
      roots: this.#rootsFor(facts),
      cache: prevRet ? this.#delayedCache : this.#cache,
      shelf: prevRet ? undefined : this.#shelf,
      mustRender: log?.isLevelEnabled('debug') ?? false,
      settings,
      request,
      subject: {
        id,
        ...data,
        grains: guard.watch(data.grains),
        opts,
        ...askingOnce(facts.mine, functions),
      },
      guard,
      transformRunner: host.transforms,
      originalData,
    };
  }
}

/** Turns a fault into a result, and sees that no secret leaves in a message, or before the minion knows it for one. */
async function concluding(
  facts: CompileFacts,
  secrets: CompileSecrets,
  compile: (guard: GrainGuard) => Promise<Compiled>,
): Promise<Compiled> {
  const compiled = await withSlowGrains(secrets.notingLookUps(facts), compile).catch((error: unknown): Compiled => {
    if (!(error instanceof BrineError)) throw error;
    facts.rehearsal?.onFault(error);
    return { kind: 'failed', stage: 'states', errors: [describeError(error)] };
  });
  if (compiled.kind === 'failed')
    return { ...compiled, errors: compiled.errors.map((text) => secrets.hidden.hide(text)) };
  secrets.tellOfThoseIn(() => dataOf(compiled));
  return compiled;
}

/** The parts of a result in which a template can have put a secret. */
function dataOf(result: Exclude<Compiled, { kind: 'failed' }>): Value {
  if (result.kind === 'view') return result.value;
  const { states } = result.kind === 'catalog' ? result.catalog : result.draft;
  return [result.pillar, states.map(({ id, name, args }) => [id, name, args])];
}

function askedIn({ saltenv, pillarenv, pillarOverride }: PillarRequest): Value {
  return [saltenv ?? null, pillarenv ?? null, pillarOverride ?? null];
}
