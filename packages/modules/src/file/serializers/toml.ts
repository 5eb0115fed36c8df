import {
  BrineError,
  describeError,
  float,
  int,
  isDict,
  isFloat,
  isInt,
  isList,
  numericValue,
  str,
  type Value,
} from '@brine/core';
import { parse, stringify, TomlError, type TomlValue } from 'smol-toml';

export function dumpToml(data: Value): string {
  if (!isDict(data)) throw new BrineError('TOML can only hold a mapping');
  try {
    return stringify(toToml(data), { numbersAsFloat: true });
  } catch (cause) {
    throw new BrineError(`the data cannot be written as TOML: ${describeCause(cause)}`, { cause });
  }
}

export function parseToml(text: string, file: string): Value {
  try {
    return fromToml(parse(text, { integersAsBigInt: true }));
  } catch (cause) {
    throw new BrineError(`${file}: ${describeCause(cause)}`, { cause });
  }
}

// After its first line, the library's message quotes the file, which may hold secrets.
function describeCause(cause: unknown): string {
  const place = cause instanceof TomlError ? ` (line ${cause.line})` : '';
  return (describeError(cause).split('\n')[0] ?? '') + place;
}

/** The library tells an int from a float by its being a bigint. */
function toToml(value: Value): unknown {
  if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [str(key), toToml(item)]));
  if (isList(value)) return [...value].map(toToml);
  if (isInt(value)) return BigInt(str(value));
  return isFloat(value) ? numericValue(value) : value;
}

function fromToml(value: TomlValue): Value {
  if (value instanceof Date) throw new BrineError('a date or time cannot be kept through a merge');
  if (Array.isArray(value)) return value.map(fromToml);
  if (typeof value === 'object') return new Map(Object.entries(value).map(([key, item]) => [key, fromToml(item)]));
  if (typeof value === 'bigint') return int(value);
  return typeof value === 'number' ? float(value) : value;
}
