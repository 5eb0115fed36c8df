import { buildCatalog } from '@brine/catalog';
import { BrineError } from '@brine/core';
import type { Catalog, CompileRequest, DeclaredState, Draft, DraftState, Value } from '@brine/core';
import { CallTable } from '../delayed/call-table';
import type { DelayedWork } from '../delayed/record';
import type { DelayedScope } from '../delayed/scope';
import type { Faults } from '../sls/faults';
import { isTransformed, reachOf, type Reach } from '../transforms/find';
import { chunksOf, type Chunk } from './chunks';
import type { StateJob } from './compile-states';
import { Exclusions } from './exclusions';
import { applyExtensions } from './extend';
import type { HighData } from './high-data';
import { withInFormsWrittenOut } from './in-forms';
import { sortChunks, type OrderedChunk } from './order';
import { highView, includersOf, lowView, slsNamesView } from './views';

/** What a compile of states comes to. It does not depend on who asked, beyond the answers that the templates got. */
export type Product = {
  readonly reach: Reach | undefined;
  readonly secrets?: readonly string[];
  /** Set when a rehearsal has left something out. */
  readonly isPartial?: boolean;
} & (
  | { readonly kind: 'catalog'; readonly catalog: Catalog; readonly delayed: DelayedWork | undefined }
  /** What stands for either of the others when there are transforms to apply. */
  | { readonly kind: 'draft'; readonly draft: Draft; readonly delayed: DelayedWork | undefined }
  | { readonly kind: 'view'; readonly value: Value }
);

/** Turns high data into what the request asks for, or gives undefined and says why in `faults`. */
export function finish(
  high: HighData,
  job: Pick<StateJob, 'request' | 'roots' | 'settings' | 'guard'>,
  scope: DelayedScope,
  faults: Faults,
): Product | undefined {
  const { request, settings } = job;
  const { goal, source } = request;
  const calls = new CallTable(scope, high.extensions, faults);
  const environments = [settings.saltenv ?? 'base', ...scope.runs.map(({ saltenv }) => saltenv)];
  const reach = goal === 'catalog' || goal === 'lowstate' ? reachOf(high, environments) : undefined;
  const isDraft = stopsAtDraft(reach, job);
  const isLow = !isDraft && (goal === 'lowstate' || goal === 'written-lowstate');
  // Salt shows these as they are written, without the effect of `extend` and `exclude`.
  if (goal === 'highstate' || (isLow && source.kind === 'sls')) {
    const chunks = chunksOf(high.declarations.values(), faults);
    calls.read(chunks);
    if (!faults.isEmpty) return undefined;
    return { kind: 'view', reach, value: goal === 'highstate' ? highView(high) : lowView(sortChunks(chunks)) };
  }

  const { wanted, excluded, warnings } = chosenChunks(high, request, faults);
  calls.read(wanted);
  if (!faults.isEmpty) return undefined;
  const kept = sortChunks(wanted);
  if (goal === 'sls-names') return { kind: 'view', reach, value: slsNamesView(kept) };
  if (isDraft) {
    const own = kept.map((chunk) => draftState(calls.numbered(declaredState(chunk)), chunk, goal === 'lowstate'));
    const states = [...high.inherited.map((state) => ({ ...state, order: 0 })), ...own];
    const delayed = goal === 'catalog' ? calls.workOf({ states }) : undefined;
    const draft = { states, includes: high.includes, excluded, warnings };
    return { kind: 'draft', reach, draft, delayed, isPartial: faults.hasPassedAny };
  }

  const options = { onlyId: request.onlyId, includes: high.includes, excluded };
  const build = (from: readonly Chunk[]): Catalog =>
    buildCatalog([...high.inherited, ...from.map(declaredState).map((state) => calls.numbered(state))], options);
  try {
    if (isLow) return { kind: 'view', reach, value: lowView(withInFormsWrittenOut(kept, build)) };
    const catalog = build(kept);
    const delayed = calls.workOf(catalog);
    // A run of one ID finishes no file.
    const includes = delayed && request.onlyId === undefined ? high.includes : undefined;
    warnings.push(...catalog.warnings);
    return { kind: 'catalog', reach, catalog: { ...catalog, includes, warnings }, delayed };
  } catch (error) {
    faults.add(error instanceof BrineError ? explained(error, kept) : error);
    return undefined;
  }
}

export function stopsAtDraft(reach: Reach | undefined, { roots, guard }: Pick<StateJob, 'roots' | 'guard'>): boolean {
  return guard.facts.rehearsal !== undefined || isTransformed(reach, roots);
}

/** The states after `extend`, `names` and `exclude`. */
function chosenChunks(high: HighData, request: CompileRequest, faults: Faults) {
  const exclusions = new Exclusions(high.exclusions, request.exclude);
  // What an extension names may be in a file that was left out.
  const isAdrift = (id: string): boolean => faults.hasPassedAny && !high.declarations.has(id);
  const extensions = high.extensions.filter(({ sls, id }) => !exclusions.coversFile(sls) && !isAdrift(id));
  applyExtensions(high.declarations, extensions, faults);
  const warnings: string[] = [];
  const chunks = chunksOf(high.declarations.values(), faults, warnings);
  const wanted = chunks.filter(({ declaration }) => !exclusions.covers(declaration));
  const excluded = chunks.filter(({ declaration }) => exclusions.covers(declaration)).map(declaredState);
  return { wanted, excluded, warnings };
}

function draftState(state: DeclaredState, { order, declaration }: OrderedChunk, isShown: boolean): DraftState {
  const { id, module, fun, name, sls, saltenv, args, place } = state;
  const includedFrom = isShown ? includersOf(declaration) : undefined;
  return { id, module, fun, name, sls, saltenv, args, place, order, includedFrom };
}

function declaredState({ declaration, part, fun, name, args }: Chunk): DeclaredState {
  const { id, sls, saltenv, file, spot } = declaration;
  return { id, module: part.module, fun, name, sls, saltenv, args, place: file.placeOf(spot) };
}

/** The catalog's errors have only a place. The file that holds it knows the line and the chain of includes. */
function explained(error: BrineError, chunks: readonly Chunk[]): BrineError {
  const holder = chunks.find(({ declaration }) => declaration.file.source.path === error.place?.file);
  return holder?.declaration.file.explain(error) ?? error;
}
