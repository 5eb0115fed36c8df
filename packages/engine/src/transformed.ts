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
  for (const state of states) {
    const fault = state.touchedBy && faultIn(state);
    if (fault === undefined) continue;
    const isCause = (name: string): boolean => {
      if (!state.args.has(name)) return fault.endsWith(`needs the argument '${name}'`);
      return faultIn({ ...state, args: new Map([...state.args].filter(([key]) => str(key) !== name)) }) !== fault;
    };
    const touched = [...(state.touchedBy?.values() ?? [])].flat();
    const transform = lastToSet(state, touched.filter(isCause)) ?? lastToSet(state, [MADE]);
    if (transform === undefined) continue;
    throw new BrineError(`the transform '${transform}' left ${describeState(state)} unable to run: ${fault}`);
  }
}

function faultFinder(registry: Registry<DeclaredStateFunction>): (state: CatalogState) => string | undefined {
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
