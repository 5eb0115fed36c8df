import { dict, float, type Dict, type Draft, type Value } from '@brine/core';
import type { Assignments } from '../top/top-file';
import type { Declaration } from './declaration';
import type { HighData } from './high-data';
import type { OrderedChunk } from './order';

/** Salt shows a position in `names` as ten-thousandths of `order`. */
const NAME_STEPS = 10_000;

/** What `state.show_top` gives. */
export function topView(assignments: Assignments): Dict {
  return new Map(Array.from(assignments, ([saltenv, wanted]) => [saltenv, wanted.map(({ name }) => name)]));
}

/** What `state.show_sls` and `state.show_highstate` give. */
export function highView({ declarations, extensions, exclusions }: HighData): Dict {
  const view: Dict = new Map();
  const extended = extensions.map((extension): Dict => new Map([[extension.id, bodyOf(extension)]]));
  if (extended.length > 0) view.set('__extend__', extended);
  if (exclusions.length > 0) view.set('__exclude__', exclusions);
  for (const [id, declaration] of declarations) view.set(id, bodyOf(declaration, includersOf(declaration)));
  return view;
}

/** What `state.show_low_sls` and `state.show_lowstate` give. */
export function lowView(chunks: readonly OrderedChunk[]): Dict[] {
  return chunks.map(({ declaration, part, name, fun, args, order, nameNumber }) => {
    const { id, sls, saltenv } = declaration;
    const origin = { __sls__: sls, __env__: saltenv, __sls_included_from__: includersOf(declaration), __id__: id };
    return new Map([...dict({ state: part.module, name, ...origin }), ...args])
      .set('order', nameNumber === 0 ? order : float(order + nameNumber / NAME_STEPS))
      .set('fun', fun);
  });
}

/** The same after transforms, with those that touched each state. */
export function draftView({ states }: Draft): Dict[] {
  return states.map(({ id, module, fun, name, sls, saltenv, args, order, includedFrom, touchedBy }) => {
    const origin = { __sls__: sls, __env__: saltenv, __sls_included_from__: includedFrom, __id__: id };
    const last = dict({ order, fun, __transforms__: touchedBy && [...touchedBy.keys()] });
    return new Map([...dict({ state: module, name, ...origin }), ...args, ...last]);
  });
}

/** What `state.show_states` gives. */
export function slsNamesView(chunks: readonly OrderedChunk[]): string[] {
  return [...new Set(chunks.map(({ declaration }) => declaration.sls))];
}

function bodyOf({ parts, sls, saltenv }: Declaration, includers?: Value): Dict {
  const body: Dict = new Map();
  for (const { module, items, autoOrder } of parts.values()) {
    body.set(module, autoOrder === undefined ? items : [...items, dict({ order: autoOrder })]);
  }
  return new Map([...body, ...dict({ __sls__: sls, __env__: saltenv, __sls_included_from__: includers })]);
}

/** The chain of files that included a declaration's file, innermost first. */
export function includersOf({ file }: Declaration): string[] | undefined {
  const names: string[] = [];
  for (let { mention } = file.source; mention?.how === 'included from'; { mention } = mention.file.source) {
    names.push(mention.file.source.sls);
  }
  return names.length > 0 ? names : undefined;
}
