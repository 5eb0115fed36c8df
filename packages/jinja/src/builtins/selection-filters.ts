import { andThen, BrineError, isTruthy, type Awaitable, type Kwargs, type Value } from '@brine/core';
import type { Frame } from '../runtime/frame';
import { firstResult } from '../runtime/sequencing';
import { asString, bindArguments, type Definitions, type Operation } from '../values/arguments';
import { Generator } from '../values/generator';
import { iterate } from '../values/iteration';
import { pathReader } from './attribute-paths';

/** The filters that apply another filter or a test to each item, and so may have to wait. */
export const SELECTION_FILTERS: Definitions<Value, Awaitable<Value>, Frame> = {
  map,
  select: selection({ keeps: true, byAttribute: false }),
  reject: selection({ keeps: false, byAttribute: false }),
  selectattr: selection({ keeps: true, byAttribute: true }),
  rejectattr: selection({ keeps: false, byAttribute: true }),
};

function map(value: Value, [name, ...args]: readonly Value[], kwargs: Kwargs, frame: Frame): Awaitable<Value> {
  if (name !== undefined) {
    return generate(value, (item) => frame.render.operations.filter(asString(name), item, args, kwargs, frame));
  }
  const [path, fallback] = bindArguments('map', ['attribute', 'default?'], [], kwargs);
  return generate(value, pathReader(path, frame, fallback));
}

function selection({
  keeps,
  byAttribute,
}: {
  keeps: boolean;
  byAttribute: boolean;
}): Operation<Value, Awaitable<Value>, Frame> {
  return (value, given, kwargs, frame) => {
    if (byAttribute && given.length === 0) throw new BrineError('expected the name of an attribute');
    const read = pathReader(byAttribute ? given[0] : undefined, frame);
    const [name, ...args] = given.slice(byAttribute ? 1 : 0);
    const passes = (subject: Value) =>
      name === undefined
        ? isTruthy(subject)
        : frame.render.operations.test(asString(name), subject, args, kwargs, frame);
    return generate(value, (item) => andThen(passes(read(item)), (verdict) => (verdict === keeps ? item : undefined)));
  };
}

/** A generator of what `produce` makes of each item, less those of which it makes nothing. */
function generate(source: Value, produce: (item: Value) => Awaitable<Value | undefined>): Awaitable<Generator> {
  const made: Value[] = [];
  const keep = (item: Value | undefined) => (item === undefined ? undefined : void made.push(item));
  const finish = () => new Generator(made, source instanceof Generator ? source.failure : undefined);
  const stopShort = (error: unknown) => {
    if (error instanceof BrineError) return new Generator(made, error);
    throw error;
  };
  try {
    const items = source instanceof Generator ? source.drain() : iterate(isTruthy(source) ? source : []);
    const done = firstResult(items, (item) => andThen(produce(item), keep));
    return done instanceof Promise ? done.then(finish, stopShort) : finish();
  } catch (error) {
    return stopShort(error);
  }
}
