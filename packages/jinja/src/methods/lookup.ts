import { isBytes, isDict, isFloat, isList, numericValue, Tuple, type Kwargs, type Value } from '@brine/core';
import type { Operation } from '../values/arguments';
import { Markup } from '../values/markup';
import { TemplateObject } from '../values/objects';
import { BYTES_METHODS } from './bytes';
import { DICT_METHODS } from './dict';
import { LIST_METHODS, TUPLE_METHODS } from './list';
import { FLOAT_METHODS, INTEGER_METHODS } from './number';
import { STRING_METHODS } from './string';

export type Methods<Self> = Pick<ReadonlyMap<string, Operation<Self, Value, void>>, 'get'> & {
  keys(): Iterable<string>;
};

/** A method together with the value that it was taken from. */
class BoundMethod<Self> extends TemplateObject {
  readonly typeName = 'method';

  constructor(
    private readonly name: string,
    private readonly self: Self,
    private readonly method: Operation<Self, Value, void>,
  ) {
    super();
  }

  override call(args: readonly Value[], kwargs: Kwargs): Value {
    return this.method(this.self, args, kwargs);
  }

  override repr(): string {
    return `<built-in method ${this.name}>`;
  }
}

export function methodOf(value: Value, name: string): Value | undefined {
  return withMethods<Value | undefined>(value, (self, methods) => {
    const method = methods.get(name);
    return method && new BoundMethod(name, self, method);
  });
}

export function methodNames(value: Value): Iterable<string> {
  return withMethods(value, (_, methods) => methods.keys()) ?? [];
}

function withMethods<T>(value: Value, use: <Self>(self: Self, methods: Methods<Self>) => T): T | undefined {
  if (isDict(value)) return use(value, DICT_METHODS);
  if (typeof value === 'string') return use(value, STRING_METHODS);
  if (isList(value)) return use(value, value instanceof Tuple ? TUPLE_METHODS : LIST_METHODS);
  if (isBytes(value)) return use(value, BYTES_METHODS);
  if (value instanceof Markup) return use(value.text, STRING_METHODS);
  const number = numericValue(value);
  if (number === undefined) return undefined;
  return isFloat(value) ? use(Number(number), FLOAT_METHODS) : use(BigInt(number), INTEGER_METHODS);
}
