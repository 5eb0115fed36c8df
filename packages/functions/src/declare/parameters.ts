import { isDict, isList, isTruthy, numericValue, str, type Dict, type Value } from '@brine/core';

export interface ValueType<T> {
  /** Completes "must be ...", and stands in the documentation. */
  readonly label: string;
  /** The value as the function wants it, or undefined when it is of another type. */
  read(value: Value): T | undefined;
}

export interface Parameter<T> {
  readonly type: ValueType<T>;
  readonly description: string;
  /** What the function gets when the argument is left out. A parameter without this is required. */
  readonly fallback?: () => T;
  /** Set on the parameters that gather what no other takes: Python's `*args` and `**kwargs`. */
  readonly gathers?: 'positional' | 'named';
}

/** Parameters by name, in the order in which positional arguments fill them. */
export type Parameters = Readonly<Record<string, Parameter<unknown>>>;

export type Arguments<P extends Parameters> = {
  readonly [Name in keyof P]: P[Name] extends Parameter<infer T> ? T : never;
};

export function required<T>(type: ValueType<T>, description: string): Parameter<T> {
  return { type, description };
}

/** An argument that may be left out. Giving None is the same, unless the type accepts None. */
export function optional<T>(type: ValueType<T>, description: string): Parameter<T | undefined>;
export function optional<T>(type: ValueType<T>, description: string, fallback: NoInfer<T>): Parameter<T>;
export function optional<T>(type: ValueType<T>, description: string, fallback?: T): Parameter<T | undefined> {
  return { type, description, fallback: () => fallback };
}

/** The remaining positional arguments. Parameters declared after it can only be given by name. */
export function rest<T>(type: ValueType<T>, description: string): Parameter<T[]> {
  return { type: listOf(type), description, gathers: 'positional' };
}

/** The named arguments that no other parameter takes. */
export function otherNamed(description: string): Parameter<Dict> {
  return { type: mapping, description, gathers: 'named' };
}

export const anything: ValueType<Value> = { label: 'any value', read: (value) => value };

/** Text. YAML reads `name: 80` as a number, so a number or boolean counts as the text that it prints as. */
export const text: ValueType<string> = {
  label: 'text',
  read: (value) => (typeof value === 'string' || numericValue(value) !== undefined ? str(value) : undefined),
};

/** A switch. Templates often quote one, so the words that YAML reads as booleans count, and so do 0 and 1. */
export const flag: ValueType<boolean> = {
  label: 'True or False',
  read(value) {
    if (typeof value === 'boolean' || value === 0 || value === 1) return isTruthy(value);
    if (typeof value !== 'string') return undefined;
    if (/^(true|yes|on)$/i.test(value)) return true;
    return /^(false|no|off|)$/i.test(value) ? false : undefined;
  },
};

/** It reads any value, None too, since a `plan=` that a script left empty must be refused and not pass for absent. */
export const planParameter = optional(
  { label: "a job's id", read: str },
  'The dry run to apply. Nothing is changed unless it still holds.',
);

export const number: ValueType<number> = {
  label: 'a number',
  read(value) {
    if (typeof value === 'string') return /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : undefined;
    const magnitude = typeof value === 'boolean' ? undefined : numericValue(value);
    return magnitude === undefined ? undefined : Number(magnitude);
  },
};

export const integer: ValueType<number> = {
  label: 'a whole number',
  read(value) {
    const magnitude = number.read(value);
    return Number.isSafeInteger(magnitude) ? magnitude : undefined;
  },
};

export const mapping: ValueType<Dict> = { label: 'a mapping', read: (value) => (isDict(value) ? value : undefined) };

export function listOf<T>(item: ValueType<T>): ValueType<T[]> {
  return {
    label: `a list, each item ${item.label}`,
    read(value) {
      if (!isList(value)) return undefined;
      const items = value.map((each) => item.read(each));
      return items.every((each) => each !== undefined) ? items : undefined;
    },
  };
}

/** A list, where a lone item stands for a list of one. */
export function oneOrMore<T>(item: ValueType<T>): ValueType<T[]> {
  const list = listOf(item);
  return { label: `${item.label}, or a list of such`, read: (value) => list.read(isList(value) ? value : [value]) };
}

export function oneOf<const Choice extends string>(...choices: Choice[]): ValueType<Choice> {
  return { label: `one of ${choices.join(', ')}`, read: (value) => choices.find((choice) => choice === value) };
}

export function either<A, B>(first: ValueType<A>, second: ValueType<B>): ValueType<A | B> {
  return { label: `${first.label}, or ${second.label}`, read: (value) => first.read(value) ?? second.read(value) };
}
