import { BrineError, didYouMean, type Awaitable, type Kwargs, type Value } from '@brine/core';
import type { EnvironmentOptions } from '../environment';
import type { CallContext, Draw, Filter, Rendered, Test } from '../extension';
import type { Frame } from '../runtime/frame';
import type { OperationKind } from '../syntax/parser';
import { operationsFrom, type Operation } from '../values/arguments';
import { materialized, materializedKeywords } from '../values/objects';
import { HTML_FILTERS } from './html-filters';
import { NUMBER_FILTERS } from './number-filters';
import { ORDER_FILTERS } from './order-filters';
import { SELECTION_FILTERS } from './selection-filters';
import { SEQUENCE_FILTERS } from './sequence-filters';
import { TESTS } from './tests';
import { TEXT_FILTERS } from './text-filters';

/** An environment's filters, tests and tags, as one render uses them. */
export interface Operations {
  has(kind: OperationKind, name: string): boolean;
  filter(name: string, value: Value, args: readonly Value[], kwargs: Kwargs, frame: Frame): Awaitable<Value>;
  test(name: string, value: Value, args: readonly Value[], kwargs: Kwargs, frame: Frame): Awaitable<boolean>;
  convert(tag: string, rendered: Rendered): Awaitable<Value>;
  readonly draw: Draw;
}

/** The built-in filters and tests, under those that a dialect adds. */
export class Library<State> {
  private readonly builtin = {
    filter: operationsFrom<Value, Awaitable<Value>, Frame>({
      ...TEXT_FILTERS,
      ...HTML_FILTERS,
      ...NUMBER_FILTERS,
      ...SEQUENCE_FILTERS,
      ...ORDER_FILTERS,
      ...SELECTION_FILTERS,
    }),
    test: operationsFrom(TESTS),
  };
  private readonly added: { filter: ReadonlyMap<string, Filter<State>>; test: ReadonlyMap<string, Test<State>> };

  constructor(private readonly options: EnvironmentOptions<State>) {
    this.added = { filter: options.filters ?? new Map(), test: options.tests ?? new Map() };
  }

  has(kind: OperationKind, name: string): boolean {
    return this.added[kind].has(name) || this.builtin[kind].has(name);
  }

  describeUnknown(kind: OperationKind, name: string): string {
    return `unknown ${kind} '${name}'${didYouMean(name, [...this.builtin[kind].keys(), ...this.added[kind].keys()])}`;
  }

  boundTo(context: CallContext<State>): Operations {
    return {
      has: (kind, name) => this.has(kind, name),
      filter: (name, value, args, kwargs, frame) => {
        const { clock } = frame.render;
        clock.check();
        const added = this.added.filter.get(name);
        if (!added) return this.require('filter', this.builtin.filter, name)(value, args, kwargs, frame);
        return clock.waitFor(added(materialized(value), args.map(materialized), materializedKeywords(kwargs), context));
      },
      test: (name, value, args, kwargs, frame) => {
        const added = this.added.test.get(name);
        if (added) return frame.render.clock.waitFor(added(value, args, kwargs, context));
        return this.require('test', this.builtin.test, name)(value, args, kwargs, frame);
      },
      convert: (name, rendered) => {
        const tag = this.options.tags?.get(name);
        if (!tag || tag.form === 'section') throw new BrineError(`unknown tag '${name}'`);
        return tag.convert(rendered, context);
      },
      draw: context.draw,
    };
  }

  private require<T>(kind: OperationKind, table: ReadonlyMap<string, Operation<Value, T, Frame>>, name: string) {
    const operation = table.get(name);
    if (!operation) throw new BrineError(this.describeUnknown(kind, name));
    return operation;
  }
}
