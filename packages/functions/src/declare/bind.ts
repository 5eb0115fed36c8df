import { BrineError, didYouMean, repr, type Dict, type Value } from '@brine/core';
import type { Arguments, Parameter, Parameters } from './parameters';

export interface Signature<P extends Parameters = Parameters> {
  readonly name: string;
  readonly parameters: P;
  /** Arguments that Salt honours and Brine does not. Giving one is an error, so that none is ever ignored. */
  readonly refuses?: readonly string[];
}

const LONGEST_SHOWN_VALUE = 60;

export type Binder<Bound> = (args: readonly Value[], kwargs: ReadonlyMap<Value, Value>) => Bound;

/** Matches a call's arguments to a signature as Python does, and checks the type of each. */
export function bindArguments<P extends Parameters>(
  signature: Signature<P>,
  args: readonly Value[],
  kwargs: ReadonlyMap<Value, Value>,
): Arguments<P> {
  return binderFor(signature)(args, kwargs);
}

/** `bindArguments` for a signature that is used often: copying its defaults is many times cheaper than listing them. */
export function binderFor<P extends Parameters>(signature: Signature<P>): Binder<Arguments<P>>;
export function binderFor(signature: Signature): Binder<Record<string, unknown>> {
  const parameters = Object.entries(signature.parameters).map(([name, parameter]) => ({ name, parameter }));
  const defaults = Object.fromEntries(parameters.map(({ name, parameter }) => [name, parameter.fallback?.()]));
  return (args, kwargs) => {
    const others = otherArguments(signature, kwargs);
    const bound = { ...defaults };
    let position = 0;
    for (const { name, parameter } of parameters) {
      let value: Value | undefined;
      if (parameter.gathers === 'named') {
        value = new Map(others);
        others.clear();
      } else if (parameter.gathers === 'positional') {
        value = args.slice(position);
        position = args.length;
      } else if (position < args.length) {
        if (kwargs.has(name)) throw new BrineError(`${signature.name} got the argument '${name}' twice`);
        value = args[position++];
      } else value = kwargs.get(name);
      if (value !== undefined || !parameter.fallback)
        bound[name] = readArgument(signature.name, name, parameter, value);
    }
    if (position < args.length) {
      throw new BrineError(
        `${signature.name} takes at most ${position} positional argument(s), and got ${args.length}`,
      );
    }
    for (const name of others.keys()) throw new BrineError(describeUnknownArgument(signature, name));
    return bound;
  };
}

/** Whether a signature names an argument, to take it or to refuse it. */
export function namesArgument({ parameters, refuses }: Signature, name: string): boolean {
  return (Object.hasOwn(parameters, name) && !parameters[name]?.gathers) || refuses?.includes(name) === true;
}

export function gathersNamed({ parameters }: Signature): boolean {
  return Object.values(parameters).some(({ gathers }) => gathers === 'named');
}

export function describeUnknownArgument({ name, parameters }: Signature, argument: Value): string {
  const hint = typeof argument === 'string' ? didYouMean(argument, Object.keys(parameters)) : '';
  return `${name} has no argument ${repr(argument)}${hint}`;
}

function otherArguments({ name, parameters, refuses }: Signature, kwargs: ReadonlyMap<Value, Value>): Dict {
  const others: Dict = new Map();
  kwargs.forEach((value, key) => {
    if (typeof key === 'string' && refuses?.includes(key)) {
      // None asks for nothing, and formulas pass it for whatever pillar leaves unset.
      if (value !== null) throw new BrineError(`${name} does not support Salt's argument '${key}'`);
    } else if (typeof key !== 'string' || !Object.hasOwn(parameters, key) || parameters[key]?.gathers) {
      others.set(key, value);
    }
  });
  return others;
}

function readArgument(owner: string, name: string, parameter: Parameter<unknown>, value: Value | undefined): unknown {
  const read = value === undefined ? undefined : parameter.type.read(value);
  if (read !== undefined) return read;
  if (parameter.fallback && (value === undefined || value === null)) return parameter.fallback();
  if (value === undefined) throw new BrineError(`${owner} needs the argument '${name}'`);
  const shown = repr(value);
  const brief = shown.length > LONGEST_SHOWN_VALUE ? `${shown.slice(0, LONGEST_SHOWN_VALUE)}...` : shown;
  throw new BrineError(`the argument '${name}' of ${owner} must be ${parameter.type.label}, not ${brief}`);
}
