import { BrineError, isDict, isTruthy, tuple, type Value } from '@brine/core';
import { checkItemCount } from '../limits';
import { reversed } from '../methods/splitting';
import type { Frame } from '../runtime/frame';
import { describeMissing, ownAttribute } from '../values/access';
import { asInteger, asString, wrongType, type Bound, type Definitions } from '../values/arguments';
import { ARITHMETIC } from '../values/arithmetic';
import { Generator } from '../values/generator';
import { iterate, lengthOf } from '../values/iteration';
import { escapedText, Markup, safeIf } from '../values/markup';
import { toText } from '../values/printing';
import { joinText } from '../values/text';
import { Undefined } from '../values/undefined';
import { pathReader } from './attribute-paths';

export const SEQUENCE_FILTERS: Definitions<Value, Value, Frame> = {
  default: ['default_value? boolean?', orDefault],
  d: ['default_value? boolean?', orDefault],
  attr: ['name', attribute],
  length: ['', lengthOf],
  count: ['', lengthOf],
  list: ['', (value) => [...iterate(value)]],
  items: ['', entries],
  first: ['', (value, _, frame) => orMissing(value instanceof Generator ? value.next() : iterate(value)[0], frame)],
  last: ['', (value, _, frame) => orMissing(iterate(value).at(-1), frame)],
  random: ['', random],
  reverse: ['', reverse],
  join: ['d? attribute?', join],
  sum: ['attribute? start?', sum],
  batch: ['linecount fill_with?', batch],
  slice: ['slices fill_with?', columns],
};

export function orMissing(item: Value | undefined, { render }: Frame): Value {
  return item === undefined ? render.missing(() => 'there is no such item, as the sequence is empty') : item;
}

function orDefault(value: Value, [fallback = '', alsoIfFalse = false]: Bound): Value {
  return value instanceof Undefined || (isTruthy(alsoIfFalse) && !isTruthy(value)) ? fallback : value;
}

function attribute(value: Value, [name = null]: Bound, { render }: Frame): Value {
  const found = ownAttribute(value, asString(name));
  if (found !== undefined) return found;
  return render.missing(() =>
    isDict(value) ? "'attr' does not look at a mapping's keys" : describeMissing(value, name),
  );
}

function entries(value: Value): Value {
  if (value instanceof Undefined) return new Generator([]);
  if (!isDict(value)) throw wrongType('a mapping', value);
  return new Generator(Array.from(value, tuple));
}

function random(value: Value, _: Bound, frame: Frame): Value {
  const chance = Number(frame.render.operations.draw(() => String(Math.random())));
  const items = iterate(value);
  return orMissing(items[Math.floor(chance * items.length)], frame);
}

function reverse(value: Value): Value {
  if (typeof value === 'string') return reversed(value);
  const items = iterate(value).toReversed();
  return value instanceof Generator ? items : new Generator(items);
}

function join(value: Value, [separator = '', path]: Bound, frame: Frame): Value {
  const items = iterate(value).map(pathReader(path, frame));
  const isSafe = frame.autoescape && [separator, ...items].some((item) => item instanceof Markup);
  const text = isSafe ? escapedText : toText;
  return safeIf(isSafe, joinText(items.map(text), text(separator)));
}

function sum(value: Value, [path, start = 0]: Bound, frame: Frame): Value {
  if (typeof start === 'string') throw new BrineError("sum cannot add strings; use 'join'");
  const read = pathReader(path, frame);
  return iterate(value).reduce((total, item) => {
    frame.render.clock.check();
    return ARITHMETIC['+'](total, read(item));
  }, start);
}

function batch(value: Value, [count, fill = null]: Bound): Value {
  const size = asPositive(count);
  const items = iterate(value);
  const rows = Array.from({ length: Math.ceil(items.length / size) }, (_, row) =>
    items.slice(row * size, (row + 1) * size),
  );
  const last = rows.at(-1);
  if (last && fill !== null) while (last.length < size) last.push(fill);
  return new Generator(rows);
}

/** The first columns take one each of what does not divide evenly; `fill` makes the others as long. */
function columns(value: Value, [slices, fill = null]: Bound): Value {
  const count = asPositive(slices);
  const items = iterate(value);
  const longer = items.length % count;
  const startOf = (column: number) => column * Math.floor(items.length / count) + Math.min(column, longer);
  const cut = (_: unknown, column: number) => {
    const part = items.slice(startOf(column), startOf(column + 1));
    return fill !== null && column >= longer ? [...part, fill] : part;
  };
  return new Generator(Array.from({ length: count }, cut));
}

function asPositive(value: Value | undefined): number {
  const count = asInteger(value);
  if (count < 1) throw new BrineError(`expected a count above zero, not ${count}`);
  checkItemCount(count);
  return count;
}
