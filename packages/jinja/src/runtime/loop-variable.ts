import { andThen, BrineError, equals, type Awaitable, type Kwargs, type Value } from '@brine/core';
import { asInteger, bindArguments } from '../values/arguments';
import { Callable, TemplateFunction } from '../values/objects';
import type { Output } from './output';
import { firstResult } from './sequencing';

interface LoopOptions {
  readonly depth: number;
  /** The loop's `if`. */
  readonly accepts: ((item: Value) => Awaitable<boolean>) | undefined;
  readonly recurse: ((children: Value) => Awaitable<Output>) | undefined;
}

const ATTRIBUTES = 'index index0 revindex revindex0 first last length depth depth0 previtem nextitem cycle changed';

/** How many items past the current one an attribute depends on. */
const LOOK_AHEAD = new Map([
  ['last', 1],
  ['nextitem', 1],
  ['length', Infinity],
  ['revindex', Infinity],
  ['revindex0', Infinity],
]);

/**
 * A loop's progress, which its body sees as `loop`. An item is put to the loop's `if` only when it is needed, since
 * the body may change the answer: `for x in xs if x not in seen`.
 */
export class Loop extends TemplateFunction {
  readonly typeName = 'loop';
  private readonly accepted: Value[] = [];
  private tested = 0;
  private index = 0;
  private lastSeen: Value | undefined;

  constructor(
    private readonly source: readonly Value[],
    private readonly options: LoopOptions,
  ) {
    super();
  }

  /** Visits each item until `visit` gives something other than undefined. */
  forEach<Stop>(visit: (item: Value) => Awaitable<Stop | undefined>): Awaitable<Stop | undefined> {
    const step = (item: Value, index: number) => {
      this.index = index;
      return visit(item);
    };
    if (!this.options.accepts) return firstResult(this.source, step);
    return andThen(this.reach(1), (items) =>
      firstResult(items, (item, index) =>
        andThen(step(item, index), (stop) => stop ?? andThen(this.reach(index + 2), () => undefined)),
      ),
    );
  }

  /** `loop.name`. Looking ahead runs the loop's `if`, which may have to wait. */
  read(name: string): Awaitable<Value | undefined> {
    const needed = LOOK_AHEAD.get(name);
    if (needed === undefined) return this.attribute(name);
    return andThen(this.reach(this.index + 1 + needed), () => this.attribute(name));
  }

  override attribute(name: string): Value | undefined {
    const { index, options } = this;
    const items = options.accepts ? this.accepted : this.source;
    const isKnown =
      !options.accepts || this.tested >= this.source.length || items.length > index + (LOOK_AHEAD.get(name) ?? 0);
    if (!isKnown) throw new BrineError(`in a loop with an 'if', write loop.${name} with a dot`);
    switch (name) {
      case 'index':
        return index + 1;
      case 'index0':
        return index;
      case 'revindex':
        return items.length - index;
      case 'revindex0':
        return items.length - index - 1;
      case 'first':
        return index === 0;
      case 'last':
        return index === items.length - 1;
      case 'length':
        return items.length;
      case 'depth':
        return options.depth + 1;
      case 'depth0':
        return options.depth;
      case 'previtem':
        return items[index - 1];
      case 'nextitem':
        return items[index + 1];
      case 'cycle':
        return new Callable(name, (choices) => this.cycle(choices));
      case 'changed':
        return new Callable(name, (values) => this.changed([...values]));
      default:
        return undefined;
    }
  }

  override size(): number {
    return asInteger(this.attribute('length'));
  }

  override names(): string[] {
    return ATTRIBUTES.split(' ');
  }

  override call(args: readonly Value[], kwargs: Kwargs): Awaitable<string> {
    const [children = null] = bindArguments('loop', ['iterable'], args, kwargs);
    if (!this.options.recurse) throw new BrineError("only a loop marked 'recursive' can be called");
    return andThen(this.options.recurse(children), ({ text }) => text);
  }

  /** The items so far, once there are `count` of them or no more to be had. */
  private reach(count: number): Awaitable<readonly Value[]> {
    const { accepted } = this;
    const { accepts } = this.options;
    if (!accepts) return this.source;
    if (accepted.length >= count) return accepted;
    const test = (item: Value) =>
      andThen(accepts(item), (isAccepted) => {
        this.tested++;
        return isAccepted && accepted.push(item) >= count ? true : undefined;
      });
    return andThen(firstResult(this.source, test, this.tested), () => accepted);
  }

  private cycle(choices: readonly Value[]): Value {
    const choice = choices[this.index % choices.length];
    if (choice === undefined) throw new BrineError('cycle needs at least one item');
    return choice;
  }

  private changed(values: Value[]): boolean {
    if (this.lastSeen !== undefined && equals(this.lastSeen, values)) return false;
    this.lastSeen = values;
    return true;
  }
}
