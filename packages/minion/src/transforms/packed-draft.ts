import { deserialize, serialize } from 'node:v8';
import { BrineError, isBytes, isDict, isList, WholeFloat } from '@brine/core';
import type { Dict, Draft, DraftState, Value } from '@brine/core';

type Row = ReturnType<typeof rowOf>;
type Packed = Omit<Draft, 'states'> & { readonly rows: readonly Row[] };

/** A draft on its way to or from a transform process. V8's own format is several times quicker than the wire's. */
export function packDraft({ states, ...rest }: Draft): Uint8Array {
  return serialize({ ...rest, rows: states.map(rowOf) } satisfies Packed);
}

export function unpackDraft(bytes: Uint8Array): Draft {
  const packed: unknown = deserialize(bytes);
  if (!isPacked(packed)) throw new BrineError('the transforms were passed something that is not a draft');
  const { rows, excluded, ...rest } = packed;
  const revivedIn = <T extends Pick<DraftState, 'name' | 'args'>>(state: T): T => {
    revived(state.args);
    return typeof state.name === 'string' ? state : { ...state, name: revived(state.name) };
  };
  return { ...rest, states: rows.map((row) => revivedIn(stateOf(row))), excluded: excluded.map(revivedIn) };
}

/** Only `packDraft` of this same build writes these, so the outline is enough to check. */
function isPacked(given: unknown): given is Packed {
  return typeof given === 'object' && given !== null && 'rows' in given && Array.isArray(given.rows);
}

/** Field names would cost more to read than the fields. */
function rowOf(state: DraftState) {
  const { id, module, fun, name, sls, saltenv, args, place, order, touchedBy } = state;
  const { isInherited, includedFrom, formerIds } = state;
  const rare = (isInherited ?? includedFrom ?? formerIds) && { isInherited, includedFrom, formerIds };
  const { file, line, column } = place;
  return [id, module, fun, name, sls, saltenv, args, file, line, column, order, touchedBy, rare] as const;
}

function stateOf(row: Row): DraftState {
  const [id, module, fun, name, sls, saltenv, args, file, line, column, order, touchedBy, rare] = row;
  const state = { id, module, fun, name, sls, saltenv, args, place: { file, line, column }, order, touchedBy };
  return rare ? { ...state, ...rare } : state;
}

/** V8 keeps the field of a `WholeFloat` and not its class. Lists and mappings are mended in place. */
function revived(value: Value): Value {
  if (typeof value !== 'object' || value === null || isBytes(value) || value instanceof WholeFloat) return value;
  if (isList(value)) value.forEach((item, index) => (value[index] = revived(item)));
  else if (isDict(value)) reviveEntries(value);
  else return new WholeFloat(Number(Reflect.get(value, 'value')));
  return value;
}

function reviveEntries(mapping: Dict): void {
  const objectKeys: Value[] = [];
  mapping.forEach((item, key) => {
    if (typeof item === 'object') mapping.set(key, revived(item));
    if (typeof key === 'object') objectKeys.push(key);
  });
  if (objectKeys.length === 0) return;
  // A key cannot be changed where it stands.
  const entries = [...mapping];
  mapping.clear();
  for (const [key, item] of entries) mapping.set(revived(key), item);
}
