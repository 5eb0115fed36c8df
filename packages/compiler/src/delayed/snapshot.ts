import { isDict, isList, Opaque, str, struct, Tuple, valueSchema, type Dict, type Value } from '@brine/core';
import * as z from 'zod/mini';

/**
 * A template's variables as a table of their lists and mappings, the variables themselves first. An item that is a list
 * holds the number of another row. The codec alone would lose tuples, and which variables share a value.
 */
export const snapshotSchema = z.array(struct({ kind: z.enum(['list', 'tuple', 'dict']), items: z.array(valueSchema) }));
export type Snapshot = z.output<typeof snapshotSchema>;

type Variables = ReadonlyMap<string, Value>;

/** Undefined if the variables hold a macro or the like, or one of the `live` mappings, which a copy would not follow. */
export function snapshotOf(variables: Variables, live: readonly Value[]): Snapshot | undefined {
  const rows: Snapshot = [];
  const numbers = new Map<Value[] | Dict, number>([[new Map(variables), 0]]);
  const itemFor = (value: Value): Value => {
    if (!isList(value) && !isDict(value)) return value;
    const number = numbers.get(value) ?? numbers.size;
    numbers.set(value, number);
    return [number];
  };
  // The loop goes on to what `itemFor` adds.
  for (const container of numbers.keys()) {
    const values = isDict(container) ? [...container].flat() : container;
    if (live.includes(container) || values.some((value) => value instanceof Opaque)) return undefined;
    const kind = isDict(container) ? 'dict' : container instanceof Tuple ? 'tuple' : 'list';
    rows.push({ kind, items: values.map(itemFor) });
  }
  return rows;
}

export function variablesIn(snapshot: Snapshot): Variables {
  const containers = snapshot.map(({ kind }): Value[] | Dict =>
    kind === 'dict' ? new Map() : kind === 'tuple' ? new Tuple() : [],
  );
  const valueOf = (item: Value = null): Value => (isList(item) ? (containers[Number(item[0])] ?? null) : item);
  for (const [number, container] of containers.entries()) {
    const items = snapshot[number]?.items ?? [];
    if (isList(container)) for (const item of items) container.push(valueOf(item));
    else for (let at = 0; at < items.length; at += 2) container.set(valueOf(items[at]), valueOf(items[at + 1]));
  }
  const [variables] = containers;
  return new Map(isDict(variables) ? Array.from(variables, ([name, value]) => [str(name), value]) : []);
}
