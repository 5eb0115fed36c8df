import { BrineError, isDict, isList, storedKey, Tuple, typeName, type Dict, type Value } from '@brine/core';
import { Undefined } from './undefined';

export function isHashable(value: Value): boolean {
  return value instanceof Tuple ? value.every(isHashable) : !isList(value) && !isDict(value);
}

/** The key under which `mapping` holds `key`, or would. */
export function keyIn(mapping: Dict, key: Value): Value {
  if (typeof key === 'string') return key;
  if (key instanceof Undefined) key.checkUsable();
  if (!isHashable(key)) throw new BrineError(`a value of type ${typeName(key)} cannot be a mapping's key`);
  return storedKey(mapping, key);
}

export function lookUp(mapping: Dict, key: Value): Value | undefined {
  return mapping.get(keyIn(mapping, key));
}

export function setEntry(mapping: Dict, key: Value, value: Value): void {
  mapping.set(keyIn(mapping, key), value);
}
