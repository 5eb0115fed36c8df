import type { Awaitable, Kwargs, Place, Value } from '@brine/core';
import type { Template } from './runtime/template';

/** Names that a template can read. A `Map` will do; `keys` is asked only to suggest a spelling. */
export interface Variables {
  get(name: string): Value | undefined;
  keys(): Iterable<string>;
}

/**
 * Whatever comes from the clock or from chance comes through this, so that the caller of `render` knows that the result
 * may differ next time, and can repeat a render by giving the same answers.
 */
export type Draw = (make: () => string) => string;

/** The render that a filter, test or tag is working for. */
export interface CallContext<State = unknown> {
  /** What the caller of `render` passed as `state`. */
  readonly state: State;
  readonly draw: Draw;
}

/**
 * `value | name(args)`. Ranges, dict views and generators arrive as lists; any value may be an `Undefined`.
 * A `BrineError` thrown without a place is given the filter's.
 */
export type Filter<State = unknown> = (
  value: Value,
  args: readonly Value[],
  kwargs: Kwargs,
  context: CallContext<State>,
) => Awaitable<Value>;

/** `value is name(args)`. */
export type Test<State = unknown> = (
  value: Value,
  args: readonly Value[],
  kwargs: Kwargs,
  context: CallContext<State>,
) => Awaitable<boolean>;

/** A tag that a dialect adds, in one of three shapes. */
export type Tag<State = unknown> =
  /** `{% TAG 'file' as name [with context] %}` imports the file, and assigns what `convert` makes of its text. */
  | { readonly form: 'import'; readonly convert: Converter<State> }
  /** `{% TAG as name %}...{% END %}` assigns what `convert` makes of the body's text. */
  | { readonly form: 'capture'; readonly end: string; readonly convert: Converter<State> }
  /** `{% TAG as 'label' %}...{% END %}` renders its body as if the tags were not there. */
  | { readonly form: 'section'; readonly end: string };

type Converter<State> = (rendered: Rendered, context: CallContext<State>) => Awaitable<Value>;

export interface LoadedTemplate {
  /** Imports without context are run once in a render for each distinct `Template`. */
  readonly template: Template;
  /** Globals of this file alone. They hide the render's globals, and an importer's context hides them. */
  readonly globals?: Variables | undefined;
}

/** Finds the template that `importer` calls `name`, or undefined if there is none. Asked at each import and include. */
export type Loader = (name: string, importer: Template) => Awaitable<LoadedTemplate | undefined>;

/** The spot in a template that produced some output. */
export interface Origin {
  readonly place: Place;
  readonly sourceLine: string;
  /** The includes and macro calls that led there, innermost first, as in `BrineError`. */
  readonly trail: readonly string[];
}

export interface Rendered {
  readonly text: string;
  /** Where the character at `offset` came from: itself in literal text, else its `{{ }}`. Undefined if `text` is empty. */
  originOf(offset: number): Origin | undefined;
}
