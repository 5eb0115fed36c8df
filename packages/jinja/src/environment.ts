import { andThen, type Awaitable } from '@brine/core';
import { Library } from './builtins/library';
import type { Draw, Filter, Loader, Rendered, Tag, Test, Variables } from './extension';
import { Render, type TopLevel } from './runtime/render';
import { Template } from './runtime/template';
import { syntaxFrom, type SyntaxOptions } from './syntax/options';
import type { Grammar } from './syntax/parser';

export interface EnvironmentOptions<State> extends SyntaxOptions {
  /** Lets an undefined value print as nothing, count as false and loop as empty. Otherwise each is an error. */
  readonly allowUndefined?: boolean | undefined;
  /** These join the built-in filters and tests, and replace any of the same name. */
  readonly filters?: ReadonlyMap<string, Filter<State>> | undefined;
  readonly tests?: ReadonlyMap<string, Test<State>> | undefined;
  readonly tags?: ReadonlyMap<string, Tag<State>> | undefined;
}

export interface RenderRequest<State> {
  /** Handed to the environment's filters, tests and tags. */
  readonly state: State;
  /** Seen by every template of the render, beside `range`, `dict` and Jinja's other globals. */
  readonly globals?: Variables | undefined;
  /** Seen by this template, and by those that it includes or imports with context. */
  readonly variables?: Variables | undefined;
  readonly loader?: Loader | undefined;
  readonly draw?: Draw | undefined;
  /** An earlier render that this one goes on from, so that macros from its top level work here. It serves only once. */
  readonly after?: TopLevel | undefined;
  /** In place of `LIMITS.computeSeconds`. */
  readonly computeSeconds?: number | undefined;
}

/** A dialect of Jinja. It keeps nothing of a render, so it and its templates serve any number of them at once. */
export class Environment<State = undefined> {
  private readonly library: Library<State>;
  private readonly grammar: Grammar;

  constructor(private readonly options: EnvironmentOptions<State> = {}) {
    this.library = new Library(options);
    this.grammar = { syntax: syntaxFrom(options), tags: options.tags ?? new Map(), operations: this.library };
  }

  /** `file` names the template in errors and origins. Throws a `BrineError` at the first fault. */
  parse(text: string, file: string): Template {
    return new Template(text, file, this.grammar);
  }

  /** Synchronous unless a call, filter or the loader answers with a promise. Fails with a placed `BrineError`. */
  render(template: Template, request: RenderRequest<State>): Awaitable<Rendered> {
    const render = this.renderFor(template, request);
    return andThen(render.run(template, request), () => render.output);
  }

  /** Renders a template for the sake of the variables, imports and macros that it leaves. */
  topLevelOf(template: Template, request: RenderRequest<State>): Awaitable<TopLevel> {
    return this.renderFor(template, request).run(template, request);
  }

  private renderFor(template: Template, { after, state, draw = (make) => make() }: RenderRequest<State>): Render {
    return (
      after?.render ?? new Render(template.start, this.library.boundTo({ state, draw }), !this.options.allowUndefined)
    );
  }
}
