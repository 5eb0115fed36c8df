import { Opaque, type Awaitable, type Kwargs, type Value } from '@brine/core';

/**
 * An object that templates can look into. It offers only what these methods give, so nothing of JavaScript shows.
 * As in Jinja, `x.name` falls back on `item` and `x['name']` on `attribute`.
 */
export abstract class TemplateObject extends Opaque {
  /** `x.name`, or undefined if there is none. */
  attribute?(name: string): Value | undefined;
  /** `x[key]`, or undefined if there is none. */
  item?(key: Value): Value | undefined;
  /** The attributes and items, to suggest a spelling. */
  names?(): Iterable<string>;
  /** The message for using an attribute or item that is not there, where the usual one would not help. */
  describeMissing?(key: Value): string;
  /** `value in x`. Without it, `items` is searched. */
  contains?(value: Value): boolean;
  /** What a loop over `x` visits. */
  items?(): readonly Value[];
  /** `x | length`. */
  size?(): number;
  /** `x(...)`. A promise suspends the render. */
  call?(args: readonly Value[], kwargs: Kwargs): Awaitable<Value>;
}

/** A function that templates can call. Ranges, dict views and generators reach it as lists. */
export class Callable extends TemplateObject {
  readonly typeName = 'function';

  constructor(
    readonly name: string,
    private readonly body: (args: readonly Value[], kwargs: Kwargs) => Awaitable<Value>,
  ) {
    super();
  }

  override call(args: readonly Value[], kwargs: Kwargs): Awaitable<Value> {
    return this.body(args.map(materialized), materializedKeywords(kwargs));
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}

/** An object whose call renders part of a template, such as a macro. */
export abstract class TemplateFunction extends TemplateObject {
  abstract override call(args: readonly Value[], kwargs: Kwargs): Awaitable<string>;
}

/** One of Python's stand-ins for a list: a range, a dict view or a generator. */
export abstract class LazySequence extends TemplateObject {
  abstract override items(): readonly Value[];
}

/** The value as code outside this package expects it. */
export function materialized(value: Value): Value {
  return value instanceof LazySequence ? [...value.items()] : value;
}

export function materializedKeywords(kwargs: Kwargs): Kwargs {
  if (kwargs.size === 0 || ![...kwargs.values()].some((value) => value instanceof LazySequence)) return kwargs;
  return new Map(Array.from(kwargs, ([name, value]) => [name, materialized(value)]));
}
