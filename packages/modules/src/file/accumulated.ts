import { deepCopy, isList, repr, type Dict, type Value } from '@brine/core';
import { alreadyRight, anything, cannot, defineState, required, text, type PlanContext } from '@brine/functions';

interface Accumulator {
  /** The IDs of the states that have added to it. */
  readonly feeders: Set<string>;
  /** Each distinct item by its printed form, in the order of arrival. */
  readonly items: Map<string, Value>;
}

/** What the states of a run have gathered so far, by file and then by name. */
class Accumulators {
  readonly byFile = new Map<string, Map<string, Accumulator>>();
}

export const accumulated = defineState({
  name: 'file.accumulated',
  summary: "Gathers text for a later file.blockreplace, or for the variable accumulator of a file.managed's template.",
  parameters: {
    name: required(text, 'The name under which the text is gathered.'),
    filename: required(text, 'The name of the state that uses it, which this one should have a require_in on.'),
    text: required(anything, 'An item, or a list of them. One that is there already is not added again.'),
  },
  plan({ name, filename, text: given }, { notes, stateId }) {
    if (given === null) return cannot(`No text is given for the accumulator ${name}`);
    const { byFile } = notes.of(Accumulators);
    const named = byFile.get(filename) ?? new Map<string, Accumulator>();
    const accumulator = named.get(name) ?? { feeders: new Set(), items: new Map() };
    byFile.set(filename, named.set(name, accumulator));
    accumulator.feeders.add(stateId);
    for (const item of isList(given) ? given : [given]) accumulator.items.set(repr(item), item);
    return alreadyRight(`Accumulator ${name} for file ${filename} was charged by text`);
  },
});

/** What a template of this file sees as `accumulator`, if anything was gathered for it. */
export function accumulatorVariable(filename: string, { notes }: PlanContext): Dict | undefined {
  const named = notes.of(Accumulators).byFile.get(filename);
  return named && deepCopy(new Map([...named].map(([name, { items }]) => [name, [...items.values()]])));
}

/** The items for one block of a file: those of the accumulators that it requires or watches, or else of all. */
export function accumulatedItems(filename: string, context: PlanContext): Value[] {
  const all = [...(context.notes.of(Accumulators).byFile.get(filename)?.values() ?? [])];
  const sources = [...context.required(), ...context.required('watch')];
  const own = all.filter(({ feeders }) => sources.some(({ id }) => feeders.has(id)));
  return (own.length > 0 ? own : all).flatMap(({ items }) => [...items.values()]);
}
