import { compileGlob, isDict, isList, leavesOf, str, type Value } from '@brine/core';

/** The values at and under the paths of `secret_pillar`, in which each step may be a glob. */
export function markedSecrets(pillar: Value, paths: readonly string[]): string[] {
  return paths.flatMap((path) => leavesOf(path.split(':').reduce(stepInto, [pillar])));
}

function stepInto(values: Value[], step: string): Value[] {
  const matches = compileGlob(step);
  return values.flatMap(entriesOf).flatMap(([key, value]) => (matches(str(key)) ? [value] : []));
}

/** As for `pillar.get`, a step into a list is an index, or a key of a mapping in it. */
function entriesOf(value: Value): [Value, Value][] {
  if (isDict(value)) return [...value];
  return isList(value) ? [...value.entries(), ...value.filter(isDict).flatMap(entriesOf)] : [];
}
