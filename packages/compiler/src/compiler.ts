import type { TreeSettings } from '@brine/config';
import { BrineError, decodeAs, deepCopy, describeError, isList, PILLAR_ERRORS_KEY, str } from '@brine/core';
import type { CompileRequest, Dict, FunctionCaller, Logger, PillarRequest } from '@brine/core';
import { pureFunctions, Registry } from '@brine/functions';
import { Renderer } from '@brine/render';
import { CatalogCache } from './cache/catalog-cache';
import { compileDelayed, type DelayedOrder } from './delayed/compile-delayed';
import { recordSchema } from './delayed/record';
import { withSlowGrains, type CompileFacts, type GrainGuard } from './grain-guard';
import { PillarCompile, type PillarHost } from './pillar/compile-pillar';
import { overridden } from './pillar/merge';
import { FileRoots, stateFileRoots } from './roots/file-roots';
import type { Toolkit } from './scope';
import { compileStates, type Compiled, type StateJob } from './states/compile-states';
import { optsWithin, pillarSettings, stateSettings } from './steering';
import type { TransformRunner } from './transforms/runner';

const DELAYED_CACHE_LIMITS = { entries: 200, bytes: 16 * 2 ** 20 };

export interface CompilerOptions {
  readonly settings: TreeSettings;
  /** What pillar templates see as `opts`. A minion that compiles for itself gives none, and they see its own. */
  readonly masterOpts?: Dict | undefined;
  readonly log: Logger;
}

/** What answers a compile's host calls, and where its transforms run. */
export interface CompileHost {
  readonly functions: FunctionCaller;
  readonly transforms: TransformRunner;
}

/** From a tree to pillar and catalogs. It is long-lived, and any number of compiles may be under way in it. */
export class Compiler {
  readonly #settings: TreeSettings;
  readonly #masterOpts: Dict | undefined;
  readonly #toolkit: Toolkit;
  readonly #stateRoots: FileRoots;
  readonly #pillarRoots: FileRoots;
  readonly #cache: CatalogCache;
  /** Apart from the other, so that one long loop cannot push the fleet's catalogs out. */
  readonly #delayedCache: CatalogCache;

  constructor({ settings, masterOpts, log }: CompilerOptions) {
    this.#settings = settings;
    this.#masterOpts = masterOpts;
    this.#toolkit = { renderer: new Renderer(), pureFunctions: new Registry(pureFunctions), log };
    this.#stateRoots = stateFileRoots(settings);
    this.#pillarRoots = new FileRoots(settings.pillar_roots);
    this.#cache = new CatalogCache(this.#stateRoots);
    this.#delayedCache = new CatalogCache(this.#stateRoots, DELAYED_CACHE_LIMITS);
  }

  /**
   * A fault is listed under `_errors`, beside all that did render. `log` is as for `compile`, but pillar templates
   * may print other minions' secrets, so a master passes over it unless `pillar_safe_render_error` is off.
   */
  async compilePillar(facts: CompileFacts, request: PillarRequest, host: PillarHost, log?: Logger): Promise<Dict> {
    try {
      return await withSlowGrains(facts, (guard) =>
        new PillarCompile({
          toolkit: this.#toolkit,
          settings: pillarSettings(this.#settings, facts.opts, request),
          stateRoots: this.#stateRoots,
          pillarRoots: this.#pillarRoots,
          facts: guard.facts,
          guard,
          masterOpts: this.#masterOpts,
          host: (context) => guard.host(host(context)),
          override: request.pillarOverride,
          log,
        }).run(),
      );
    } catch (error) {
      if (!(error instanceof BrineError)) throw error;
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
    return failingSoftly(facts, (guard) => compileStates(this.#jobFor(guard, request, pillar, host, log)));
  }

  /** Renders one delayed block or file into a catalog of its own. */
  compileDelayed(facts: CompileFacts, order: DelayedOrder, host: CompileHost, log?: Logger): Promise<Compiled> {
    return failingSoftly(facts, (guard) => {
      const record = decodeAs(recordSchema, order.record);
      const request: CompileRequest = { ...record.request, source: { kind: 'sls', names: [] }, goal: 'catalog' };
      return compileDelayed(this.#jobFor(guard, request, order.pillar, host, log, order.prevRet), record, order);
    });
  }

  #jobFor(
    guard: GrainGuard,
    request: CompileRequest,
    pillar: Dict,
    host: CompileHost,
    log: Logger | undefined,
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
    return {
      toolkit: log ? { ...this.#toolkit, log } : this.#toolkit,
      roots: this.#stateRoots,
      cache: prevRet ? this.#delayedCache : this.#cache,
      mustRender: log?.isLevelEnabled('debug') ?? false,
      settings,
      request,
      subject: { id, ...data, grains: guard.watch(data.grains), opts, host: guard.host(host.functions) },
      guard,
      transformRunner: host.transforms,
      originalData,
    };
  }
}

async function failingSoftly(
  facts: CompileFacts,
  compile: (guard: GrainGuard) => Promise<Compiled>,
): Promise<Compiled> {
  try {
    return await withSlowGrains(facts, compile);
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    return { kind: 'failed', stage: 'states', errors: [describeError(error)] };
  }
}
