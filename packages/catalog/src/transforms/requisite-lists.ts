import { isList, repr, str, type DeclaredState, type Dict, type Value } from '@brine/core';
import type { Finder } from '../finder';
import { isRequisiteForm, type Target } from '../written';

export function entryFor({ module, pattern }: Target): Value {
  return module === undefined ? pattern : new Map([[module, pattern]]);
}

/** Names a state by its ID, as Salt does, unless that would name others too and its name would not. */
export function targetFor(state: DeclaredState, finder: Finder): Target {
  const { module, id, name } = state;
  const [byId, byName] = [
    { module, pattern: id },
    { module, pattern: str(name) },
  ];
  const isAlone = (target: Target): boolean => (finder.find(target, state) ?? -1) >= 0;
  return !isAlone(byId) && isAlone(byName) ? byName : byId;
}

/** A requisite's entries, however it was written. */
export function entriesOf(written: Value | undefined): Value[] {
  return isList(written) ? written : written === undefined || written === null ? [] : [written];
}

/** `args` with the requisites of `others` after its own, each once. */
export function withRequisitesOf(args: Dict, others: readonly Dict[]): Dict {
  const lists = new Map<Value, Map<string, Value>>();
  for (const [form, written] of [args, ...others].flatMap((each) => [...each])) {
    if (!isRequisiteForm(form)) continue;
    const entries = lists.get(form) ?? new Map<string, Value>();
    lists.set(form, entries);
    for (const entry of entriesOf(written)) entries.set(repr(entry), entry);
  }
  return new Map([...args, ...Array.from(lists, ([form, entries]): [Value, Value] => [form, [...entries.values()]])]);
}
