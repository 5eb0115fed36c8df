import type { Catalog, CatalogState, Reference } from '@brine/core';
import { itemAt, membersOf, postOrder } from './graph';
import type { Graph } from './link';
import type { RunningOrder } from './order';

/** The graph in running order, with only the groups that are still in use. */
export function arrange(graph: Graph, { run, onlyProbed }: RunningOrder): Omit<Catalog, 'warnings'> {
  const moved = new Map<Reference, Reference>([...run, ...onlyProbed].map((from, to) => [from, to]));
  const groups: Reference[][] = [];

  const relocate = (reference: Reference): Reference => {
    const known = moved.get(reference);
    if (known !== undefined) return known;
    if (reference >= 0) throw new RangeError(`the state at index ${reference} has no place in the run`);
    const childrenOf = (each: Reference): readonly Reference[] => membersOf(graph.groups.all, each);
    for (const group of postOrder([reference], { childrenOf, isDone: (each) => moved.has(each) })) {
      moved.set(group, ~(groups.push(childrenOf(group).map(relocate)) - 1));
    }
    return relocate(reference);
  };

  const relocateState = (index: number, isRun: boolean): CatalogState => {
    const state = itemAt(graph.states, index);
    if (!state.requisites) return state;
    const kept = [...state.requisites].filter(([kind]) => isRun || kind !== 'prerequired');
    return { ...state, requisites: new Map(kept.map(([kind, references]) => [kind, references.map(relocate)])) };
  };

  return {
    states: [
      ...run.map((index) => relocateState(index, true)),
      ...onlyProbed.map((index) => ({ ...relocateState(index, false), onlyProbed: true })),
    ],
    listeners: graph.listeners.map(({ reacting, changing }) => {
      return { reacting: relocate(reacting), changing: relocate(changing) };
    }),
    groups,
  };
}
