import { membersOf, postOrder } from '@brine/catalog';
import { isList, type Catalog, type CatalogState, type Dict, type Reference, type Value } from '@brine/core';
import type { Chunk } from './chunks';

const IN_FORMS = new Set<Value>(['require_in', 'watch_in', 'onchanges_in', 'onfail_in']);

/**
 * Writes each `_in` form out as a requisite of the states that it names, as `state.show_lowstate` shows them.
 * A catalog that is built from those forms alone holds just the requisites to add.
 */
export function withInFormsWrittenOut<C extends Chunk>(chunks: readonly C[], build: (chunks: C[]) => Catalog): C[] {
  const onlyInForms = (args: Dict): Dict => new Map([...args].filter(([key]) => IN_FORMS.has(key)));
  const catalog = build(chunks.map((chunk) => ({ ...chunk, args: onlyInForms(chunk.args) })));
  const receivers = new Map(catalog.states.flatMap((state) => (state.requisites ? [[keyOf(state), state]] : [])));
  return chunks.map((chunk) => {
    const args = new Map(chunk.args);
    const receiver = receivers.get(keyOf({ module: chunk.part.module, id: chunk.declaration.id }));
    for (const [kind, references] of receiver?.requisites ?? []) {
      const written = args.get(kind);
      args.set(kind, [...(isList(written) ? written : []), ...entriesFor(references, catalog)]);
    }
    return { ...chunk, args };
  });
}

function entriesFor(references: readonly Reference[], { states, groups }: Catalog): Dict[] {
  const reached = postOrder(references, { childrenOf: (reference) => membersOf(groups, reference) });
  const sources = new Map(reached.flatMap((index) => states[index] ?? []).map((state) => [keyOf(state), state]));
  return Array.from(sources.values(), ({ module, id }) => new Map([[module, id]]));
}

function keyOf({ module, id }: Pick<CatalogState, 'module' | 'id'>): string {
  return `${module}\0${id}`;
}
