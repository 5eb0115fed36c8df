import { BrineError, didYouMean, isInt, numericValue, typeName, type Kwargs, type Value } from '@brine/core';
import { defined } from './undefined';

/** Arguments in the order of their parameters, undefined where an optional one was left out. */
export type Bound = readonly (Value | undefined)[];

export const NO_KWARGS: Kwargs = new Map();

/** Matches a call's arguments to `parameters` as Python does. One that ends in `?` is optional. */
export function bindArguments(
  name: string,
  parameters: readonly string[],
  args: readonly Value[],
  kwargs: Kwargs,
): Bound {
  if (args.length > parameters.length) {
    throw new BrineError(`${name} takes at most ${parameters.length} argument(s), but was given ${args.length}`);
  }
  const bound = kwargs.size === 0 ? args : withKeywords(name, parameters, args, kwargs);
  for (let index = args.length; index < parameters.length; index++) {
    const parameter = parameters[index] ?? '';
    if (parameter.endsWith('?')) break;
    if (bound[index] === undefined) throw new BrineError(`${name} needs the argument '${parameter}'`);
  }
  return bound;
}

function withKeywords(name: string, parameters: readonly string[], args: readonly Value[], kwargs: Kwargs) {
  const names = parameters.map((parameter) => parameter.replace('?', ''));
  const bound: (Value | undefined)[] = [...args];
  for (const [key, value] of kwargs) {
    const index = names.indexOf(key);
    if (index < 0) throw new BrineError(`${name} takes no argument '${key}'${didYouMean(key, names)}`);
    if (index < args.length) throw new BrineError(`${name} was given '${key}' twice`);
    bound[index] = value;
  }
  return bound;
}

/** A method, filter or test: something done to `self` with a call's arguments. */
export type Operation<Self, Result, Context> = (
  self: Self,
  args: readonly Value[],
  kwargs: Kwargs,
  context: Context,
) => Result;

/** An operation that sorts out its own arguments, or its parameters (`'old new count?'`) and a body that gets them bound. */
export type Definition<Self, Result, Context = void> =
  Operation<Self, Result, Context> | readonly [string, (self: Self, args: Bound, context: Context) => Result];

export type Definitions<Self, Result, Context = void> = Readonly<Record<string, Definition<Self, Result, Context>>>;

/** The definitions by name, in a `Map`, where a template's choice of name can find nothing inherited. */
export function operationsFrom<Self, Result, Context = void>(
  definitions: Definitions<Self, Result, Context>,
): ReadonlyMap<string, Operation<Self, Result, Context>> {
  const operations = new Map<string, Operation<Self, Result, Context>>();
  for (const [name, definition] of Object.entries(definitions)) {
    if (typeof definition === 'function') {
      operations.set(name, definition);
      continue;
    }
    const parameters = definition[0] ? definition[0].split(' ') : [];
    const body = definition[1];
    operations.set(name, (self, args, kwargs, context) =>
      body(self, bindArguments(name, parameters, args, kwargs), context),
    );
  }
  return operations;
}

export function wrongType(expected: string, value: Value): BrineError {
  return new BrineError(`expected ${expected}, not a value of type ${typeName(defined(value))}`);
}

export function asString(value: Value = null): string {
  if (typeof value !== 'string') throw wrongType('a string', value);
  return value;
}

/** A count or an index. One too large to be exact is still too large for whatever it counts. */
export function asInteger(value: Value = null): number {
  if (!isInt(value) && typeof value !== 'boolean') throw wrongType('an integer', value);
  return Number(numericValue(value));
}

export function asNumber(value: Value = null): number | bigint {
  const number = numericValue(value);
  if (number === undefined) throw wrongType('a number', value);
  return number;
}

export function optionalString(value: Value = null): string | undefined {
  return value === null ? undefined : asString(value);
}
