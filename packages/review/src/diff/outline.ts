import { statesIn } from '@brine/catalog';
import { compareText, dict, str } from '@brine/core';
import type { Catalog, DeclaredState, Dict, Place, Reference, Value } from '@brine/core';
import { dumpJson, parseJson } from '@brine/formats';

/** A state as it is compared. */
export interface Outlined {
  readonly module: string;
  readonly id: string;
  readonly fun: string;
  readonly name: Value;
  readonly sls: string;
  readonly place: Place | undefined;
  /** Its function, name and arguments. */
  readonly fields: Dict;
}

/** With its requisites as the tree writes them. A state that has only moved to another file is the same state. */
export function asWritten(state: DeclaredState, place: Place | undefined): Outlined {
  const { module, id, fun, name, sls, saltenv, args } = state;
  const own = dict({ '(function)': fun, '(environment)': saltenv === 'base' ? undefined : saltenv, name });
  return { module, id, fun, name, sls, place, fields: new Map([...own, ...args]) };
}

/**
 * The states of a catalog in the order of `sorted`, each with the states that its requisites come to, and with values
 * as JSON would carry them. Two compilers that write these down differently then agree if their runs would.
 */
export function asResolved(
  sorted: readonly DeclaredState[],
  { states, groups, listeners }: Catalog,
  placeOf: (state: DeclaredState) => Place | undefined,
): Outlined[] {
  const namesOf = (references: readonly Reference[]): string[] => {
    const names = statesIn(groups, references)
      .flatMap((index) => states[index] ?? [])
      .map(({ module, id }) => `${module}: ${id}`);
    return [...new Set(names)].sort(compareText);
  };
  const heard = new Map<number, Reference[]>();
  for (const { reacting, changing } of listeners)
    for (const index of statesIn(groups, [reacting])) heard.set(index, [...(heard.get(index) ?? []), changing]);

  const positions = new Map(sorted.map((state, position) => [identityOf(state), position]));
  const outlined = states.map((state, index) => {
    const args = new Map(
      [...state.args].filter(([key]) => key !== 'order').map(([key, value]) => [key, throughJson(value)]),
    );
    for (const [kind, references] of state.requisites ?? []) args.set(kind, namesOf(references));
    if (heard.has(index)) args.set('listen', namesOf(heard.get(index) ?? []));
    if (state.unmatched) args.set('(requisites on nothing)', state.unmatched.length);
    return asWritten({ ...state, name: throughJson(state.name), args: args.set('(sls)', state.sls) }, placeOf(state));
  });
  const positionOf = (state: Outlined): number => positions.get(identityOf(state)) ?? 0;
  return outlined.sort((left, right) => positionOf(left) - positionOf(right));
}

function identityOf({ module, id, name }: Pick<DeclaredState, 'module' | 'id' | 'name'>): string {
  return [module, id, str(name)].join('\0');
}

function throughJson(value: Value): Value {
  return typeof value === 'string' ? value : parseJson(dumpJson(value), 'a state');
}
