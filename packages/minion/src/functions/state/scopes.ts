import { BrineError, decode, deepCopy, encode, FINISHED_SLS, str, unwatched } from '@brine/core';
import type { Catalog, CompileRequest, DelayedRequest, Dict, FunctionCaller } from '@brine/core';
import type { DelayedCallback, DelayedScope, RunScope } from '@brine/engine';
import type { MinionContext } from '../../context';
import { freshPillar } from '../refresh';
import { contextForRun } from './compile';
import type { RunTransforms } from './transforms';

/** A compile's catalog, the pillar that its states see, and the name that its callbacks go by. */
export interface Rendered {
  readonly catalog: Catalog;
  readonly pillar: Dict;
  readonly scope: string | undefined;
}

/** Stands between a run and each of its delayed renders. */
export type AroundRender = (callback: DelayedRequest, render: () => Promise<Rendered>) => Promise<Rendered>;

/** One run's catalogs: the first, and those that its delayed renders bring. */
export class Scopes {
  /** How many states the delayed ones have held so far. */
  delayedStates = 0;

  constructor(
    private readonly request: CompileRequest,
    private readonly outer: MinionContext,
    private readonly transforms: RunTransforms,
    private readonly aroundRender: AroundRender = (_, render) => render(),
  ) {}

  /** `name` is what the scope's callbacks go by, and `enclosing` is the scope of the caller that brought it. */
  open(pillar: Dict, name: string | undefined, enclosing?: RunScope): RunScope {
    const context = contextForRun(this.outer, this.request, pillar, 'state');
    const scope: RunScope = {
      context,
      reload: async (what) => {
        // Modules look for their programs each time that they are called, so there is nothing of theirs to reload.
        if (what === 'modules') return;
        await (enclosing ? enclosing.reload(what) : this.#reload(what, context));
        if (enclosing && what === 'pillar') replaceEntries(pillar, enclosing.context.pillar);
      },
      renderDelayed: (callback) => this.#render(callback, name, scope),
    };
    return scope;
  }

  async #reload(what: 'grains' | 'pillar', context: MinionContext): Promise<void> {
    if (what === 'pillar') replaceEntries(context.pillar, await freshPillar(this.request, context));
    else {
      await context.minion.refresh(context.signal);
      replaceEntries(context.grains, context.minion.facts.grains);
    }
  }

  async #render(
    { findFinished, onHost, ...callback }: DelayedCallback,
    name: string | undefined,
    from: RunScope,
  ): Promise<DelayedScope> {
    if (name === undefined) throw new BrineError('the compile named no delayed render');
    const request = { ...callback, scope: name, grains: unwatched(from.context.grains), pillar: from.context.pillar };
    const { catalog, pillar, scope } = await this.aroundRender(request, () =>
      this.#compile(request, { findFinished, onHost }),
    );
    this.delayedStates += catalog.states.filter(({ isInherited }) => !isInherited).length;
    return { catalog, ...this.open(pillar, scope, from) };
  }

  async #compile(request: DelayedRequest, run: Pick<DelayedCallback, 'findFinished' | 'onHost'>): Promise<Rendered> {
    const { minion, toolbox, job } = this.outer;
    const hostFor = (seen: Dict) => withinRun(contextForRun(this.outer, this.request, seen, 'template').functions, run);
    const { result: compiled, scope } = await minion.upstream.compileDelayed({
      job,
      facts: minion.facts,
      request,
      hostFunctions: toolbox.functions.names(),
      hostFor: () => hostFor(request.pillar),
      transforms: this.transforms.runner,
    });
    const result = await this.transforms.finish(compiled, { goal: 'catalog' }, hostFor);
    if (result.kind !== 'catalog')
      throw new BrineError(result.kind === 'failed' ? result.errors.join('\n') : 'it gave no catalog');
    return { catalog: result.catalog, pillar: result.pillar, scope };
  }
}

function withinRun(
  functions: FunctionCaller,
  { findFinished, onHost }: Pick<DelayedCallback, 'findFinished' | 'onHost'>,
): FunctionCaller {
  return {
    has: (fun) => functions.has(fun),
    names: () => functions.names(),
    call(call) {
      if (call.fun !== FINISHED_SLS) return onHost(() => functions.call(call));
      const [saltenv = '', sls = ''] = call.args.map(str);
      const finished = findFinished(saltenv, sls);
      return finished ? decode(encode(finished)) : null;
    },
  };
}

function replaceEntries(target: Dict, source: Dict): void {
  const entries = deepCopy(source);
  target.clear();
  for (const [key, value] of entries) target.set(key, value);
}
