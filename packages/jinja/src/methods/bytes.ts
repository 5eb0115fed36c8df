import { isBytes, isList, tuple, Tuple, type Value } from '@brine/core';
import { operationsFrom, wrongType } from '../values/arguments';
import { materialized } from '../values/objects';
import { decode } from './encodings';
import type { Methods } from './lookup';
import { STRING_METHODS } from './string';

const TEXT_ONLY = ['encode', 'format', 'format_map', 'casefold', 'maketrans', 'translate'];

// Bytes borrow the methods of strings. Those past ASCII pass as private-use characters, which have no case or class.
const PRIVATE_USE = 0xe000;

const OWN_METHODS = operationsFrom<Uint8Array, Value>({
  decode: ['encoding? errors?', decode],
  hex: ['', (self) => Buffer.from(self).toString('hex')],
});

export const BYTES_METHODS: Methods<Uint8Array> = {
  get(name) {
    const borrowed = TEXT_ONLY.includes(name) ? undefined : STRING_METHODS.get(name);
    if (!borrowed) return OWN_METHODS.get(name);
    return (self, args, kwargs) => toBytes(borrowed(disguised(self), args.map(toText), kwargs));
  },
  keys: () => [...OWN_METHODS.keys(), ...STRING_METHODS.keys()].filter((name) => !TEXT_ONLY.includes(name)),
};

function disguised(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[\x80-\xff]/g, (character) => String.fromCharCode(PRIVATE_USE + character.charCodeAt(0)));
}

function toText(argument: Value): Value {
  const value = materialized(argument);
  if (typeof value === 'string') throw wrongType('bytes', value);
  return isBytes(value) ? disguised(value) : mapItems(value, toText);
}

/** Latin-1 keeps the low byte of each character, which undoes the disguise. */
function toBytes(value: Value): Value {
  return typeof value === 'string' ? Buffer.from(value, 'latin1') : mapItems(value, toBytes);
}

function mapItems(value: Value, convert: (item: Value) => Value): Value {
  if (!isList(value)) return value;
  return value instanceof Tuple ? tuple(value.map(convert)) : value.map(convert);
}
