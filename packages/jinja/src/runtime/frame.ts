import { andThen, type Awaitable, type Value } from '@brine/core';
import type { Variables } from '../extension';
import type { Render } from './render';
import type { Block, Template } from './template';

/** What an expression compiles to. */
export type Evaluate = (frame: Frame) => Awaitable<Value>;

/** What a statement compiles to. It answers with the loop control that it met, if any. */
export type Execute = (frame: Frame) => Awaitable<LoopControl>;

export type LoopControl = 'break' | 'continue' | undefined;

/** One scope. An assignment stays in its own frame; reading falls through to the enclosing ones. */
export class Frame implements Variables {
  readonly variables = new Map<string, Value>();
  readonly render: Render;
  autoescape: boolean;

  constructor(
    readonly page: Page,
    private readonly outer: Variables,
  ) {
    this.render = page.render;
    this.autoescape = outer instanceof Frame && outer.page === page && outer.autoescape;
  }

  child(): Frame {
    return new Frame(this.page, this);
  }

  get(name: string): Value | undefined {
    const value = this.variables.get(name);
    return value === undefined ? this.outer.get(name) : value;
  }

  keys(): Iterable<string> {
    return [...this.variables.keys(), ...this.outer.keys()];
  }

  /** At the top level of a template, this also offers the name to importers. */
  assign(name: string, value: Value): void {
    this.variables.set(name, value);
    if (this === this.page.top && !name.startsWith('_')) this.page.exported.add(name);
  }

  /** What a template imports is not passed on to its own importers. */
  assignImported(name: string, value: Value): void {
    this.variables.set(name, value);
    if (this === this.page.top) this.page.exported.delete(name);
  }

  /** The variables as they are now, for an import, whose macros must not see later assignments. */
  snapshot(): Variables {
    const outer = this.outer instanceof Frame ? this.outer.snapshot() : this.outer;
    return this.variables.size === 0 ? outer : layered(new Map(this.variables), outer);
  }
}

/** One run of a template, together with those that it extends. */
export class Page {
  readonly top: Frame;
  readonly exported = new Set<string>();
  /** The templates so far, from the child up. */
  private readonly lineage: Template[];
  /** Set by `extends`: renders the parent, once the rest of the child has run. */
  renderParent: (() => Awaitable<unknown>) | undefined;

  constructor(
    readonly render: Render,
    private readonly template: Template,
    context: Variables,
  ) {
    this.top = new Frame(this, context);
    this.lineage = [template];
  }

  run(template = this.template): Awaitable<unknown> {
    return andThen(template.execute(this.top), () => {
      const { renderParent } = this;
      this.renderParent = undefined;
      return renderParent?.();
    });
  }

  inheritFrom(parent: Template): void {
    this.lineage.push(parent);
  }

  /** The definitions of a block, with the one that overrides the others first. */
  blocksNamed(name: string): Block[] {
    return this.lineage.flatMap((template) => template.blocks.get(name) ?? []);
  }
}

export function layered(upper: Variables | undefined, lower: Variables): Variables {
  if (!upper) return lower;
  return {
    get(name) {
      const value = upper.get(name);
      return value === undefined ? lower.get(name) : value;
    },
    keys: () => [...upper.keys(), ...lower.keys()],
  };
}
