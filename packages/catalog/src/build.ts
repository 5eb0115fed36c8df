import { BrineError, didYouMean, type Catalog, type DeclaredState } from '@brine/core';
import { arrange } from './arrange';
import { Finder } from './finder';
import { statesIn } from './graph';
import { linkStates } from './link';
import { runningOrder } from './order';
import type { Includes } from './sls-files';
import { shareArguments } from './use';
import { readRequisites } from './written';

export interface CatalogOptions {
  /** Keeps only this ID and what it needs, for `state.sls_id`. As in Salt, nothing listens in such a run. */
  readonly onlyId?: string | undefined;
  /** Whether the state at an index counts as having that ID, since it has replaced one that did. */
  readonly isChosen?: (index: number) => boolean;
  readonly includes?: Includes | undefined;
  /** The states that `exclude` took out. An `_in` form that names one is no fault. */
  readonly excluded?: readonly DeclaredState[] | undefined;
  /** Leaves the states as they are sorted, so that a cycle can be shown. Such a catalog is not for running. */
  readonly isUnordered?: boolean;
}

/**
 * Resolves the requisites of states that are sorted by `order`, and puts them in running order.
 * Throws a `BrineError` for what must stop a run before it starts: a cycle, a malformed requisite, an `_in` on nothing.
 */
export function buildCatalog(
  states: readonly DeclaredState[],
  { onlyId, isChosen, includes = new Map(), excluded = [], isUnordered }: CatalogOptions = {},
): Catalog {
  const finder = new Finder(states, withoutExcludedFiles(includes, states, excluded));
  const amongExcluded = new Finder(excluded, new Map());
  const written = shareArguments(states.map(readRequisites), finder);
  const graph = linkStates(written, finder, (target) => amongExcluded.findNarrowly(target) !== undefined);
  const chosen = onlyId === undefined ? [...states.keys()] : indexesOfId(states, onlyId, isChosen);
  const order = isUnordered ? { run: chosen, onlyProbed: [] } : runningOrder(graph, chosen);
  const arranged = arrange(onlyId === undefined ? graph : { ...graph, listeners: [] }, order);
  return { ...arranged, warnings: warningsOfInherited(arranged) };
}

/** A file that `exclude` has emptied is missing from the run, unlike one that renders to nothing. */
function withoutExcludedFiles(
  includes: Includes,
  states: readonly DeclaredState[],
  excluded: readonly DeclaredState[],
): Includes {
  if (excluded.length === 0) return includes;
  const emptied = new Set(excluded.map(({ sls }) => sls));
  for (const { sls } of states) emptied.delete(sls);
  return new Map([...includes].filter(([file, included]) => !emptied.has(file) || included.length > 0));
}

function indexesOfId(states: readonly DeclaredState[], id: string, isChosen: CatalogOptions['isChosen']): number[] {
  const indexes = states.flatMap((state, index) => (state.id === id || isChosen?.(index) ? index : []));
  if (indexes.length > 0) return indexes;
  const ids = states.map((state) => state.id);
  throw new BrineError(`no state has the ID '${id}'${didYouMean(id, ids)}`);
}

function warningsOfInherited({ states, listeners, groups }: Omit<Catalog, 'warnings'>): string[] {
  if (!states.some(({ isInherited }) => isInherited)) return [];
  const listening = new Set(
    statesIn(
      groups,
      listeners.map(({ reacting }) => reacting),
    ),
  );
  return states
    .filter(({ isInherited, requisites }, index) => isInherited && (requisites ?? listening.has(index)))
    .map(
      ({ module, id }) => `'${module}: ${id}' ran before this delayed render, so no _in form can make it wait or react`,
    );
}
