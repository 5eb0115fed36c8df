import type { Value } from '@brine/core';
import type { Frame } from '../runtime/frame';
import { describeMissing, getItem } from '../values/access';
import { Undefined } from '../values/undefined';

/** Reads a filter's `attribute='a.b.0'` from an item. Without a path, it gives the item itself. */
export function pathReader(path: Value | undefined, { render }: Frame, fallback: Value = null): (item: Value) => Value {
  if (path === undefined || path === null) return (item) => item;
  const keys =
    typeof path === 'string' ? path.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key)) : [path];
  const read = (target: Value, key: Value): Value => {
    const found = getItem(target, key);
    const value = found === undefined ? render.missing(() => describeMissing(target, key)) : found;
    return value instanceof Undefined && fallback !== null ? fallback : value;
  };
  return (item) => keys.reduce(read, item);
}
