import { DELAYED_ARGUMENT, lastToSet, MADE, type Catalog, type DeclaredState, type Draft } from '@brine/core';
import { buildCatalog } from '../build';
import { describeState } from '../messages';
import { CycleError } from '../order';
import { isRequisiteForm } from '../written';
import { faultOf } from './step';

/** The catalog of a draft that has been through both stages, or with `onlyId` the part that this ID needs. */
export function catalogOf({ states, includes, excluded, warnings }: Draft, onlyId: string | undefined): Catalog {
  for (const state of states) if (state.module === 'concat') checkNotLate(state);
  const isChosen = (index: number): boolean => states[index]?.formerIds?.includes(onlyId ?? '') === true;
  const declared = states.map(({ id, module, fun, name, sls, saltenv, args, place, isInherited, touchedBy }) => {
    return { id, module, fun, name, sls, saltenv, args, place, isInherited, touchedBy };
  });
  try {
    const catalog = buildCatalog(declared, { onlyId, isChosen, includes, excluded });
    const mayBeAsked = onlyId === undefined && states.some(({ args }) => args.has(DELAYED_ARGUMENT));
    return { ...catalog, includes: mayBeAsked ? includes : undefined, warnings: [...warnings, ...catalog.warnings] };
  } catch (error) {
    if (error instanceof CycleError) error.trail.push(...error.members.flatMap(describeRewiring));
    throw error;
  }
}

function checkNotLate(state: DeclaredState): void {
  const transform = lastToSet(state, [MADE]);
  if (transform === undefined || (state.fun !== 'file' && state.fun !== 'fragment')) return;
  const remedy = "it needs the stage 'master' and, if it consumes file.managed, a negative priority";
  throw faultOf(transform, `added ${describeState(state)} after concat had run; ${remedy}`);
}

function describeRewiring({ module, id, touchedBy }: DeclaredState): string[] {
  return [...(touchedBy ?? [])].flatMap(([transform, names]) => {
    const deed = names.includes(MADE) ? 'added' : names.some(isRequisiteForm) && 'changed the requisites of';
    return deed ? `the transform '${transform}' ${deed} '${module}: ${id}'` : [];
  });
}
