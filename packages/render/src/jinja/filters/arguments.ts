import { BrineError, isBytes, isDict, isList, storedKey, type Awaitable, type Dict, type Value } from '@brine/core';
import { iterate, wrongType, type CallContext, type Definitions } from '@brine/jinja';
import type { RenderScope } from '../../contract';
import type { TextOrBytes } from '../../shared/encoding';

export type FilterContext = CallContext<RenderScope>;

export type Filters = Definitions<Value, Awaitable<Value>, FilterContext>;

export function asTextOrBytes(value: Value = null): TextOrBytes {
  if (typeof value !== 'string' && !isBytes(value)) throw wrongType('a string or bytes', value);
  return value;
}

export function asMapping(value: Value = null): Dict {
  if (!isDict(value)) throw wrongType('a mapping', value);
  return value;
}

export function asList(value: Value = null): Value[] {
  if (!isList(value)) throw wrongType('a list', value);
  return value;
}

/** A mapping, or one made from a list of pairs. */
export function asEntries(value: Value): Dict {
  if (isDict(value)) return value;
  const entries: Dict = new Map();
  for (const entry of iterate(value)) {
    const [key, item, ...excess] = iterate(entry);
    if (key === undefined || item === undefined || excess.length > 0) {
      throw new BrineError('expected a mapping, or pairs of a key and a value');
    }
    entries.set(storedKey(entries, key), item);
  }
  return entries;
}
