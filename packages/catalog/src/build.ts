import { BrineError, didYouMean, type Catalog, type DeclaredState } from '@brine/core';
import { arrange } from './arrange';
import { Finder } from './finder';
import { linkStates } from './link';
import { runningOrder } from './order';
import type { Includes } from './sls-files';
import { shareArguments } from './use';
import { readRequisites } from './written';

export interface CatalogOptions {
  /** Keeps only this ID and what it needs, for `state.sls_id`. As in Salt, nothing listens in such a run. */
  readonly onlyId?: string | undefined;
  readonly includes?: Includes | undefined;
  /** The states that `exclude` took out. An `_in` form that names one is no fault. */
  readonly excluded?: readonly DeclaredState[] | undefined;
}

/**
 * Resolves the requisites of states that are sorted by `order`, and puts them in running order.
 * Throws a `BrineError` for what must stop a run before it starts: a cycle, a malformed requisite, an `_in` on nothing.
 */
export function buildCatalog(
  states: readonly DeclaredState[],
  { onlyId, includes = new Map(), excluded = [] }: CatalogOptions = {},
): Catalog {
  const finder = new Finder(states, withoutExcludedFiles(includes, states, excluded));
  const amongExcluded = new Finder(excluded, new Map());
  const written = shareArguments(states.map(readRequisites), finder);
  const graph = linkStates(written, finder, (target) => amongExcluded.findNarrowly(target) !== undefined);
  const order = runningOrder(graph, onlyId === undefined ? [...states.keys()] : indexesOfId(states, onlyId));
  return { ...arrange(onlyId === undefined ? graph : { ...graph, listeners: [] }, order), warnings: [] };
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

function indexesOfId(states: readonly DeclaredState[], id: string): number[] {
  const indexes = states.flatMap((state, index) => (state.id === id ? index : []));
  if (indexes.length > 0) return indexes;
  const ids = states.map((state) => state.id);
  throw new BrineError(`no state has the ID '${id}'${didYouMean(id, ids)}`);
}
