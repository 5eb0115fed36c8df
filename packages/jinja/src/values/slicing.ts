import { BrineError, isBytes, isList, tuple, Tuple, typeName, type Value } from '@brine/core';
import { asInteger } from './arguments';
import { Markup } from './markup';
import { Range } from './range';
import { codePoints, sliceText } from './text';
import { defined } from './undefined';

/** `target[start:stop:step]`, where a bound that was left out is None. */
export function slice(target: Value, start: Value, stop: Value, step: Value): Value {
  const [from, to] = [optionalIndex(start), optionalIndex(stop)];
  const stride = optionalIndex(step) ?? 1;
  if (stride === 0) throw new BrineError('the step of a slice cannot be zero');

  if (typeof target === 'string') {
    return stride === 1 ? sliceText(target, from, to) : pick(codePoints(target), from, to, stride).join('');
  }
  if (target instanceof Tuple) return tuple(pick(target, from, to, stride));
  if (isList(target)) return pick(target, from, to, stride);
  if (isBytes(target)) return Uint8Array.from(pick(target, from, to, stride));
  if (target instanceof Markup) return new Markup(pick(codePoints(target.text), from, to, stride).join(''));
  if (!(target instanceof Range)) throw new BrineError(`cannot slice a value of type ${typeName(defined(target))}`);
  const [first, last] = bounds(target.size(), from, to, stride);
  return new Range(target.start + first * target.step, target.start + last * target.step, target.step * stride);
}

export function optionalIndex(value: Value = null): number | undefined {
  return value === null ? undefined : asInteger(value);
}

function pick<T>(items: ArrayLike<T>, from: number | undefined, to: number | undefined, stride: number): T[] {
  const [first, last] = bounds(items.length, from, to, stride);
  const picked = [];
  for (let index = first; stride > 0 ? index < last : index > last; index += stride) {
    const item = items[index];
    if (item !== undefined) picked.push(item);
  }
  return picked;
}

function bounds(length: number, from: number | undefined, to: number | undefined, stride: number): [number, number] {
  const [lowest, highest] = stride > 0 ? [0, length] : [-1, length - 1];
  const clamp = (index: number) => Math.max(lowest, Math.min(highest, index < 0 ? index + length : index));
  const [defaultFrom, defaultTo] = stride > 0 ? [lowest, highest] : [highest, lowest];
  return [from === undefined ? defaultFrom : clamp(from), to === undefined ? defaultTo : clamp(to)];
}
