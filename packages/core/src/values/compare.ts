import { BrineError } from '../errors';
import { isBytes, isDict, isList, numericValue, Opaque, Tuple, typeName, type Dict, type Value } from './value';

/** Python's `==`. */
export function equals(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (left instanceof Opaque) return left.equals(right);
  if (right instanceof Opaque) return right.equals(left);
  if (isList(left)) return isList(right) && isSameKind(left, right) && haveEqualItems(left, right);
  if (isDict(left)) return isDict(right) && haveEqualEntries(left, right);
  if (isBytes(left)) return isBytes(right) && Buffer.compare(left, right) === 0;
  const [a, b] = [numericValue(left), numericValue(right)];
  return a !== undefined && b !== undefined && a <= b && a >= b;
}

/** Python's ordering: negative, zero or positive, NaN beside a NaN, and an error for types that have no order. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (isBytes(left) && isBytes(right)) return Buffer.compare(left, right);
  if (isList(left) && isList(right) && isSameKind(left, right)) {
    const differing = left.findIndex((item, index) => index >= right.length || !equals(item, right[index] ?? null));
    const [a, b] = [left[differing], right[differing]];
    return a === undefined || b === undefined ? left.length - right.length : compare(a, b);
  }
  const [a, b] = [numericValue(left), numericValue(right)];
  if (a === undefined || b === undefined) {
    throw new BrineError(`cannot order a value of type ${typeName(left)} and one of type ${typeName(right)}`);
  }
  if (a < b) return -1;
  if (a > b) return 1;
  return a >= b ? 0 : NaN;
}

/** Orders by code point, as Python does, where JavaScript's `<` orders by UTF-16 unit. */
export function compareText(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let index = 0; index < shared; index++) {
    if (left[index] !== right[index]) return (left.codePointAt(index) ?? 0) - (right.codePointAt(index) ?? 0);
  }
  return left.length - right.length;
}

/** The key under which `mapping` holds `key`, or would hold it: to Python `1`, `1.0` and `True` are one key. */
export function storedKey(mapping: Dict, key: Value): Value {
  if (typeof key === 'string' || key === null || mapping.has(key)) return key;
  if (typeof key === 'number' && key !== 0 && key !== 1) return key;
  for (const candidate of mapping.keys()) if (equals(candidate, key)) return candidate;
  return key;
}

function isSameKind(left: Value[], right: Value[]): boolean {
  return left instanceof Tuple === right instanceof Tuple;
}

function haveEqualItems(left: Value[], right: Value[]): boolean {
  return left.length === right.length && left.every((item, index) => equals(item, right[index] ?? null));
}

function haveEqualEntries(left: Dict, right: Dict): boolean {
  if (left.size !== right.size) return false;
  for (const [key, item] of left) {
    const other = right.get(storedKey(right, key));
    if (other === undefined || !equals(item, other)) return false;
  }
  return true;
}
