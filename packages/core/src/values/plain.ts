import { types } from 'node:util';
import { BrineError } from '../errors';
import { str } from './print';
import { int, isDict, isList, Opaque, WholeFloat, type Value } from './value';

const DEEPEST_NESTING = 200;

/** A copy as extension code sees it: mappings are ordinary objects with text keys, and `1.0` is 1. */
export function toPlain(value: Value): unknown {
  if (isList(value)) return value.map(toPlain);
  if (isDict(value)) return Object.fromEntries(Array.from(value, ([key, item]) => [str(key), toPlain(item)]));
  if (value instanceof WholeFloat) return value.value;
  if (value instanceof Opaque) return value.str();
  return types.isUint8Array(value) ? Uint8Array.from(value) : value;
}

/** A copy of what extension code gave. As in JSON, an undefined field is left out and a date becomes text. */
export function fromPlain(plain: unknown): Value {
  return convert(plain, 0);
}

function convert(plain: unknown, depth: number): Value {
  if (plain === undefined || plain === null) return null;
  if (typeof plain === 'string' || typeof plain === 'boolean') return plain;
  if (typeof plain === 'number') return plain === 0 ? 0 : plain;
  if (typeof plain === 'bigint') return int(plain);
  if (typeof plain !== 'object') throw new BrineError(`a ${typeof plain} is not data`);
  if (types.isPromise(plain)) throw new BrineError('a promise is not data; await it first');
  if (types.isUint8Array(plain)) return Uint8Array.from(plain);
  if (types.isDate(plain)) return plain.toJSON();
  if (depth >= DEEPEST_NESTING) {
    throw new BrineError(`the data holds itself, or nests more than ${DEEPEST_NESTING} deep`);
  }
  const inner = (item: unknown): Value => convert(item, depth + 1);
  if (Array.isArray(plain) || types.isSet(plain)) return Array.from<unknown, Value>(plain, inner);
  const entries: [unknown, unknown][] = types.isMap(plain) ? [...plain] : Object.entries(plain);
  return new Map(entries.filter(([, item]) => item !== undefined).map(([key, item]) => [inner(key), inner(item)]));
}
