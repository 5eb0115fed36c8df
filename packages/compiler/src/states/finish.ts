import { buildCatalog, statesIn } from '@brine/catalog';
import { BrineError, type Catalog, type CompileRequest, type DeclaredState, type Value } from '@brine/core';
import { CallTable } from '../delayed/call-table';
import type { DelayedWork } from '../delayed/record';
import type { DelayedScope } from '../delayed/scope';
import type { Faults } from '../sls/faults';
import { chunksOf, type Chunk } from './chunks';
import { Exclusions } from './exclusions';
import { applyExtensions } from './extend';
import type { HighData } from './high-data';
import { withInFormsWrittenOut } from './in-forms';
import { sortChunks } from './order';
import { highView, lowView, slsNamesView } from './views';

/** What a compile of states comes to. It does not depend on who asked, beyond the answers that the templates got. */
export type Product =
  | { readonly kind: 'catalog'; readonly catalog: Catalog; readonly delayed: DelayedWork | undefined }
  | { readonly kind: 'view'; readonly value: Value };

/** Turns high data into what the request asks for, or gives undefined and says why in `faults`. */
export function finish(
  high: HighData,
  request: CompileRequest,
  scope: DelayedScope,
  faults: Faults,
): Product | undefined {
  const { goal, source } = request;
  const calls = new CallTable(scope, high.extensions, faults);
  // Salt shows these as they are written, without the effect of `extend` and `exclude`.
  if (goal === 'highstate' || (goal === 'lowstate' && source.kind === 'sls')) {
    const chunks = chunksOf(high.declarations.values(), faults);
    calls.read(chunks);
    if (!faults.isEmpty) return undefined;
    return { kind: 'view', value: goal === 'highstate' ? highView(high) : lowView(sortChunks(chunks)) };
  }

  const exclusions = new Exclusions(high.exclusions, request.exclude);
  const extensions = high.extensions.filter(({ sls }) => !exclusions.coversFile(sls));
  applyExtensions(high.declarations, extensions, faults);
  const warnings: string[] = [];
  const chunks = chunksOf(high.declarations.values(), faults, warnings);
  const wanted = chunks.filter(({ declaration }) => !exclusions.covers(declaration));
  calls.read(wanted);
  if (!faults.isEmpty) return undefined;

  const kept = sortChunks(wanted);
  if (goal === 'sls-names') return { kind: 'view', value: slsNamesView(kept) };
  const excluded = chunks.filter(({ declaration }) => exclusions.covers(declaration)).map(declaredState);
  const options = { onlyId: request.onlyId, includes: high.includes, excluded };
  const build = (from: readonly Chunk[]): Catalog =>
    buildCatalog([...high.inherited, ...from.map(declaredState).map((state) => calls.numbered(state))], options);
  try {
    if (goal === 'lowstate') return { kind: 'view', value: lowView(withInFormsWrittenOut(kept, build)) };
    const catalog = build(kept);
    const delayed = calls.workOf(catalog);
    // A run of one ID finishes no file.
    const includes = delayed && request.onlyId === undefined ? high.includes : undefined;
    warnings.push(...catalog.warnings, ...warningsOfInherited(catalog));
    return { kind: 'catalog', catalog: { ...catalog, includes, warnings }, delayed };
  } catch (error) {
    faults.add(error instanceof BrineError ? explained(error, kept) : error);
    return undefined;
  }
}

function warningsOfInherited({ states, listeners, groups }: Catalog): string[] {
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

function declaredState({ declaration, part, fun, name, args }: Chunk): DeclaredState {
  const { id, sls, saltenv, file, spot } = declaration;
  return { id, module: part.module, fun, name, sls, saltenv, args, place: file.placeOf(spot) };
}

/** The catalog's errors have only a place. The file that holds it knows the line and the chain of includes. */
function explained(error: BrineError, chunks: readonly Chunk[]): BrineError {
  const holder = chunks.find(({ declaration }) => declaration.file.source.path === error.place?.file);
  return holder?.declaration.file.explain(error) ?? error;
}
