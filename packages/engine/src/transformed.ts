import { describeState } from '@brine/catalog';
import { BrineError, lastToSet, MADE, str, type Catalog, type CatalogState } from '@brine/core';
import { binderFor, type Binder, type DeclaredStateFunction, type Registry } from '@brine/functions';
import { hasSlots } from './slots';
import { prepareTask } from './task';

/**
 * Throws if a transform has left a state that cannot run: one with an unknown function, or an argument of the wrong
 * kind. A state that was written so fails alone, when its turn comes, as it does with no transform.
 */
export function checkTransformed({ states }: Catalog, registry: Registry<DeclaredStateFunction>): void {
  const faultIn = faultFinder(registry);
  const sound = new Map<string, CatalogState>();
  for (const state of states) {
    if (!state.touchedBy) continue;
    const touched = [...state.touchedBy.values()].flat();
    const kind = `${state.module}.${state.fun} ${touched.join()}`;
    // A default is the same in thousands of states, and each argument is read apart from the others.
    const model = sound.get(kind);
    if (model && touched.every((name) => name !== MADE && state.args.get(name) === model.args.get(name))) continue;
    const fault = faultIn(state);
    if (fault === undefined) {
      if (!hasSlots(state.args)) sound.set(kind, state);
      continue;
    }
    const transform =
      lastToSet(
        state,
        touched.filter((name) => isCause(name, state, faultIn)),
      ) ?? lastToSet(state, [MADE]);
    if (transform === undefined) continue;
    throw new BrineError(`the transform '${transform}' left ${describeState(state)} unable to run: ${fault}`);
  }
}

type FaultFinder = (state: CatalogState) => string | undefined;

function isCause(name: string, state: CatalogState, faultIn: FaultFinder): boolean {
  const fault = faultIn(state);
  if (!state.args.has(name)) return fault?.endsWith(`needs the argument '${name}'`) === true;
  return faultIn({ ...state, args: new Map([...state.args].filter(([key]) => str(key) !== name)) }) !== fault;
}

function faultFinder(registry: Registry<DeclaredStateFunction>): FaultFinder {
  const binders = new Map<DeclaredStateFunction, Binder<unknown>>();
  return (state) => {
    try {
      const { declaration, args } = prepareTask(state, registry, new Set());
      const bind = binders.get(declaration) ?? binderFor(declaration);
      binders.set(declaration, bind);
      // What a slot gives is not known until its state runs.
      if (!hasSlots(args)) bind([], args);
      return undefined;
    } catch (error) {
      if (error instanceof BrineError) return error.message;
      throw error;
    }
  };
}
