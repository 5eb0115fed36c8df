import { itemAt, membersOf, postOrder } from '@brine/catalog';
import type { Awaitable, Catalog, CatalogState, FunctionCaller, Value } from '@brine/core';
import type { HostContext, Observations, PlanContext } from '@brine/functions';
import type { Task } from './task';

const RUNS_A_COMMAND = /^cmd\.(run|shell$|retcode|script|exec_code)/;

/** What all the states of a run share. */
export interface Surroundings {
  readonly host: HostContext;
  readonly catalog: Catalog;
  readonly observations: Observations;
}

/** What a state is handed. It has no test flag, and nothing that applies a plan. */
export function planContext({ state, globals }: Task, { host, catalog, observations }: Surroundings): PlanContext {
  const { saltenv = state.saltenv, runas } = globals;
  const functions = runas === undefined ? host.functions : runningAs(runas, host.functions);
  const required = (): CatalogState[] => requiredBy(state, catalog);
  // Adding fields after a spread is many times slower in V8 than listing them before it.
  return { stateId: state.id, sls: state.sls, runas, observations, required, ...host, saltenv, functions };
}

function requiredBy({ requisites }: CatalogState, { states, groups }: Catalog): CatalogState[] {
  const references = postOrder(requisites?.get('require') ?? [], { childrenOf: (each) => membersOf(groups, each) });
  return references.filter((reference) => reference >= 0).map((index) => itemAt(states, index));
}

/** The umask belongs to the whole process, so no other state may be running. */
export async function withUmask<T>(mask: number, work: () => Awaitable<T>): Promise<T> {
  const previous = process.umask(mask);
  try {
    return await work();
  } finally {
    process.umask(previous);
  }
}

/** As in Salt, an unclaimed `runas` is the user of each command that names none of its own. */
function runningAs(user: string, functions: FunctionCaller): FunctionCaller {
  return {
    has: (fun) => functions.has(fun),
    names: () => functions.names(),
    call(call) {
      if (!RUNS_A_COMMAND.test(call.fun) || (call.kwargs.get('runas') ?? null) !== null) return functions.call(call);
      return functions.call({ ...call, kwargs: new Map<string, Value>([...call.kwargs, ['runas', user]]) });
    },
  };
}
