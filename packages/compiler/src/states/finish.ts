import { buildCatalog } from '@brine/catalog';
import { BrineError, type Catalog, type CompileRequest, type DeclaredState, type Value } from '@brine/core';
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
  { readonly kind: 'catalog'; readonly catalog: Catalog } | { readonly kind: 'view'; readonly value: Value };

/** Turns high data into what the request asks for, or gives undefined and says why in `faults`. */
export function finish(high: HighData, request: CompileRequest, faults: Faults): Product | undefined {
  const { goal, source } = request;
  // Salt shows these as they are written, without the effect of `extend` and `exclude`.
  if (goal === 'highstate' || (goal === 'lowstate' && source.kind === 'sls')) {
    const chunks = chunksOf(high.declarations.values(), faults);
    if (!faults.isEmpty) return undefined;
    return { kind: 'view', value: goal === 'highstate' ? highView(high) : lowView(sortChunks(chunks)) };
  }

  const exclusions = new Exclusions(high.exclusions, request.exclude);
  const extensions = high.extensions.filter(({ sls }) => !exclusions.coversFile(sls));
  applyExtensions(high.declarations, extensions, faults);
  const warnings: string[] = [];
  const chunks = chunksOf(high.declarations.values(), faults, warnings);
  if (!faults.isEmpty) return undefined;

  const kept = sortChunks(chunks.filter(({ declaration }) => !exclusions.covers(declaration)));
  if (goal === 'sls-names') return { kind: 'view', value: slsNamesView(kept) };
  const excluded = chunks.filter(({ declaration }) => exclusions.covers(declaration)).map(declaredState);
  const options = { onlyId: request.onlyId, includes: high.includes, excluded };
  const build = (from: readonly Chunk[]): Catalog => buildCatalog(from.map(declaredState), options);
  try {
    if (goal === 'lowstate') return { kind: 'view', value: lowView(withInFormsWrittenOut(kept, build)) };
    const catalog = build(kept);
    return { kind: 'catalog', catalog: { ...catalog, warnings: [...warnings, ...catalog.warnings] } };
  } catch (error) {
    faults.add(error instanceof BrineError ? explained(error, kept) : error);
    return undefined;
  }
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
