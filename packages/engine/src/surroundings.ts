import { itemAt, membersOf, postOrder } from '@brine/catalog';
import { andThen, BrineError } from '@brine/core';
import type { Catalog, CatalogState, Dict, RequisiteKind } from '@brine/core';
import {
  Observations,
  valueOf,
  type DirectCaller,
  type Foresight,
  type Manner,
  type PlanContext,
} from '@brine/functions';
import type { AlteredPaths } from './altered-paths';
import type { RunContext } from './options';
import { passOver, type Task } from './task';

/** What all the states of a run share, and what each is handed of it. */
export class Surroundings {
  readonly host: RunContext;
  readonly observations: Observations;
  readonly paths: AlteredPaths;
  readonly #notes = new Observations();
  readonly #catalog: Catalog;
  readonly #optsWithoutTest: Dict;

  constructor(host: RunContext, catalog: Catalog, observations: Observations, paths: AlteredPaths) {
    this.host = host;
    this.observations = observations;
    this.paths = paths;
    this.#catalog = catalog;
    this.#optsWithoutTest = new Map([...host.opts].filter(([name]) => name !== 'test'));
  }

  /** Every function, for what the tree itself asks for (guards, slots, `check_cmd`) and for applying a plan. */
  functionsFor(task: Task): DirectCaller<never> {
    const { functions } = this.host;
    const manner = this.#mannerOf(task);
    if (manner.runas === undefined && manner.umask === undefined) return functions;
    const invoke: DirectCaller<never>['invoke'] = (call) => functions.invoke(call, manner);
    return { ...functions, invoke, call: (call) => andThen(invoke(call), valueOf) };
  }

  /** What a state is handed. It has no test flag, and no function that acts. */
  planContext(task: Task, functions: DirectCaller<never>, foresight: Foresight): PlanContext {
    const { state, globals } = task;
    const { id, grains, pillar, files, templates, log, cacheDir, signal, origin, jobVariables } = this.host;
    const { runas, umask } = this.#mannerOf(task);
    // Each field is named, so that nothing more of the host's context reaches a plan.
    return {
      id,
      grains,
      pillar,
      files,
      templates,
      log,
      cacheDir,
      signal,
      origin,
      jobVariables,
      runas,
      umask,
      opts: this.#optsWithoutTest,
      saltenv: globals.saltenv ?? state.saltenv,
      functions: onlyLooking(functions),
      stateId: state.id,
      sls: state.sls,
      observations: this.observations,
      foresight,
      notes: this.#notes,
      required: (kind = 'require') => requiredBy(state, kind, this.#catalog),
      declared: this.#catalog.states,
      passOver: (argument, fate) => passOver(task, argument, fate),
    };
  }

  /** A run that a state has started inherits that state's manner. */
  #mannerOf({ globals }: Task): Manner {
    return { runas: globals.runas ?? this.host.runas, umask: globals.umask ?? this.host.umask };
  }
}

function requiredBy({ requisites }: CatalogState, kind: RequisiteKind, { states, groups }: Catalog): CatalogState[] {
  const references = postOrder(requisites?.get(kind) ?? [], { childrenOf: (each) => membersOf(groups, each) });
  return references.filter((reference) => reference >= 0).map((index) => itemAt(states, index));
}

function onlyLooking(functions: DirectCaller<never>): PlanContext['functions'] {
  return {
    has: (fun) => functions.has(fun),
    declarationOf: (fun) => functions.declarationOf(fun),
    names: () => functions.names(),
    call(call) {
      if (functions.has(call.fun) && !functions.declarationOf(call.fun)?.onlyLooks)
        throw new BrineError(`${call.fun} may change the host, so a state cannot call it while it plans`);
      return functions.call(call);
    },
  };
}
