/**
 * Python's values, as templates, YAML, pillar, catalogs and the wire all hold them.
 *
 * A `number` is an int when it is a safe integer and a float otherwise. Larger ints are `bigint`, and floats that
 * would pass for ints (`1.0`) are `WholeFloat`. Build numbers with `int` and `float` to keep to this.
 */
export type Value = null | boolean | number | bigint | WholeFloat | string | Uint8Array | Value[] | Dict | Opaque;

export type Dict = Map<Value, Value>;

export class WholeFloat {
  constructor(readonly value: number) {}
}

/** A list that prints in round brackets. Whatever is derived from it, or sent over the wire, is an ordinary list. */
export class Tuple extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

/** An object that lives only while a template renders, such as a macro. It can sit in a list, but is never data. */
export abstract class Opaque {
  abstract readonly typeName: string;

  repr(): string {
    return `<${this.typeName}>`;
  }

  str(): string {
    return this.repr();
  }

  isTruthy(): boolean {
    return true;
  }

  equals(other: Value): boolean {
    return other === this;
  }
}

export function int(value: bigint): number | bigint {
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

export function float(value: number): number | WholeFloat {
  return Number.isSafeInteger(value) ? new WholeFloat(value) : value;
}

export function tuple(items: Iterable<Value>): Tuple {
  const result = new Tuple();
  for (const item of items) result.push(item);
  return result;
}

/** A mapping from fields that the code itself names. A field that is undefined is left out. */
export function dict(fields: Readonly<Record<string, Value | undefined>> = {}): Dict {
  const result: Dict = new Map();
  for (const key of Object.keys(fields)) {
    const value = fields[key];
    if (value !== undefined) result.set(key, value);
  }
  return result;
}

export function isDict(value: unknown): value is Dict {
  return value instanceof Map;
}

export function isList(value: unknown): value is Value[] {
  return Array.isArray(value);
}

export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array;
}

export function isInt(value: Value): boolean {
  return typeof value === 'bigint' || Number.isSafeInteger(value);
}

export function isFloat(value: Value): boolean {
  return value instanceof WholeFloat || (typeof value === 'number' && !Number.isSafeInteger(value));
}

/** The magnitude of an int, a float or a boolean, which Python counts as 0 or 1. */
export function numericValue(value: Value): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  return value instanceof WholeFloat ? value.value : undefined;
}

export function isTruthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (value === null || typeof value !== 'object') return Boolean(value);
  if (isDict(value)) return value.size > 0;
  if (value instanceof WholeFloat) return value.value !== 0;
  return value instanceof Opaque ? value.isTruthy() : value.length > 0;
}

export function typeName(value: Value): string {
  if (value === null) return 'NoneType';
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  if (isList(value)) return value instanceof Tuple ? 'tuple' : 'list';
  if (isDict(value)) return 'dict';
  if (isBytes(value)) return 'bytes';
  if (value instanceof Opaque) return value.typeName;
  return isInt(value) ? 'int' : 'float';
}

/** A copy that shares no list or mapping with the original. Parts that the original shares stay shared. */
export function deepCopy(value: Dict): Dict;
export function deepCopy(value: Value): Value;
export function deepCopy(value: Value): Value {
  return copyInto(value, new Map());
}

function copyInto(value: Value, copies: Map<Value, Value>): Value {
  if (!isList(value) && !isDict(value)) return value;
  const known = copies.get(value);
  if (known !== undefined) return known;
  if (isList(value)) {
    const list: Value[] = value instanceof Tuple ? new Tuple() : [];
    copies.set(value, list);
    for (const item of value) list.push(copyInto(item, copies));
    return list;
  }
  const mapping: Dict = new Map();
  copies.set(value, mapping);
  value.forEach((item, key) => mapping.set(key, typeof item === 'object' ? copyInto(item, copies) : item));
  return mapping;
}
