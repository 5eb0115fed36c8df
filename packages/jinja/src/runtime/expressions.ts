import { andThen, didYouMean, isTruthy, tuple, type Awaitable, type Dict, type Value } from '@brine/core';
import type { Site } from '../source';
import type { Expression, ExpressionOf } from '../syntax/ast';
import { describeMissing, getAttribute, getItem } from '../values/access';
import { ARITHMETIC, negative, positive } from '../values/arithmetic';
import { COMPARISONS } from '../values/comparison';
import { setEntry } from '../values/mappings';
import { concatenate } from '../values/markup';
import { slice } from '../values/slicing';
import { Undefined } from '../values/undefined';
import { compileCall, compileFilter, compileTest } from './calls';
import type { Evaluate, Frame } from './frame';
import { TemplateBlocks } from './inheritance';
import { Loop } from './loop-variable';
import { firstResult } from './sequencing';

export function compileExpression(node: Expression): Evaluate {
  switch (node.type) {
    case 'literal': {
      const { value } = node;
      return () => value;
    }
    case 'name':
      return compileName(node.name);
    case 'list':
      return compileAll(node.items);
    case 'tuple':
      return ofAll(node.at, node.items, tuple);
    case 'concat':
      return ofAll(node.at, node.items, (items, frame) => concatenate(items, frame.autoescape));
    case 'dict':
      return ofAll(node.at, node.entries.flat(), dictOfAlternating);
    case 'attribute':
      return compileAttribute(node);
    case 'item':
      return ofTwo(node.at, node.target, node.key, itemOf);
    case 'slice':
      return ofAll(node.at, [node.target, node.start, node.stop, node.step], sliceOf);
    case 'call':
      return compileCall(node);
    case 'filter':
      return chain(compileExpression(node.input), compileFilter(node.operation));
    case 'test':
      return chain(compileExpression(node.input), compileTest(node.operation));
    case 'not':
      return ofOne(node.operand.at, node.operand, (value) => !isTruthy(value));
    case 'negative':
      return ofOne(node.at, node.operand, negative);
    case 'positive':
      return ofOne(node.at, node.operand, positive);
    case 'arithmetic':
      return ofTwo(node.at, node.left, node.right, ARITHMETIC[node.operator]);
    case 'and':
    case 'or':
      return compileShortCircuit(node);
    case 'comparison':
      return compileComparison(node);
    case 'conditional':
      return compileConditional(node);
  }
}

/** Evaluates `node`, then hands its value to `use`, whose faults are shown at `site`. */
export function ofOne<T>(
  site: Site,
  node: Expression,
  use: (value: Value, frame: Frame) => Awaitable<T>,
): (frame: Frame) => Awaitable<T> {
  return chain(compileExpression(node), (value, frame) => {
    frame.render.site = site;
    return use(value, frame);
  });
}

function ofTwo(site: Site, left: Expression, right: Expression, use: (a: Value, b: Value, frame: Frame) => Value) {
  const evaluateRight = compileExpression(right);
  const finish = (a: Value, b: Value, frame: Frame) => {
    frame.render.site = site;
    return use(a, b, frame);
  };
  return chain(compileExpression(left), (a, frame) => {
    const b = evaluateRight(frame);
    return b instanceof Promise ? b.then((value) => finish(a, value, frame)) : finish(a, b, frame);
  });
}

function ofAll(site: Site, nodes: readonly Expression[], use: (values: Value[], frame: Frame) => Value): Evaluate {
  return chain(compileAll(nodes), (values, frame) => {
    frame.render.site = site;
    return use(values, frame);
  });
}

/** Evaluates each in turn. */
export function compileAll(nodes: readonly Expression[]): (frame: Frame) => Awaitable<Value[]> {
  const evaluators = nodes.map(compileExpression);
  function evaluateRest(frame: Frame, values: Value[]): Awaitable<Value[]> {
    for (let evaluate = evaluators[values.length]; evaluate; evaluate = evaluators[values.length]) {
      const value = evaluate(frame);
      if (value instanceof Promise) return value.then((settled) => evaluateRest(frame, [...values, settled]));
      values.push(value);
    }
    return values;
  }
  return (frame) => evaluateRest(frame, []);
}

export function compileCondition(node: Expression): (frame: Frame) => Awaitable<boolean> {
  return ofOne(node.at, node, isTruthy);
}

/** `andThen` for compiled code, which allocates nothing unless it has to wait. */
export function chain<T, U>(
  first: (frame: Frame) => Awaitable<T>,
  next: (value: T, frame: Frame) => Awaitable<U>,
): (frame: Frame) => Awaitable<U> {
  return (frame) => {
    const value = first(frame);
    return value instanceof Promise ? value.then((settled) => next(settled, frame)) : next(value, frame);
  };
}

function compileName(name: string): Evaluate {
  return (frame) => {
    const value = frame.get(name);
    if (value !== undefined) return value;
    if (name === 'self') return new TemplateBlocks(frame.page);
    return frame.render.missing(() => `'${name}' is undefined${didYouMean(name, frame.keys())}`);
  };
}

function compileAttribute({ at, target: node, name }: ExpressionOf<'attribute'>): Evaluate {
  return ofOne(at, node, (target, frame) => {
    if (target instanceof Loop) return andThen(target.read(name), (value) => found(value, target, name, frame));
    return found(getAttribute(target, name), target, name, frame);
  });
}

function found(value: Value | undefined, target: Value, key: Value, { render }: Frame): Value {
  return value === undefined ? render.missing(() => describeMissing(target, key)) : value;
}

function itemOf(target: Value, key: Value, frame: Frame): Value {
  return found(getItem(target, key), target, key, frame);
}

function sliceOf([target = null, start = null, stop = null, step = null]: Value[]): Value {
  return slice(target, start, stop, step);
}

function dictOfAlternating(values: Value[]): Dict {
  const result: Dict = new Map();
  for (let index = 0; index < values.length; index += 2)
    setEntry(result, values[index] ?? null, values[index + 1] ?? null);
  return result;
}

function compileShortCircuit({ type, left, right }: ExpressionOf<'and' | 'or'>): Evaluate {
  const evaluateRight = compileExpression(right);
  const decisive = type === 'or';
  return ofOne(left.at, left, (value, frame) => (isTruthy(value) === decisive ? value : evaluateRight(frame)));
}

function compileComparison({ first, links }: ExpressionOf<'comparison'>): Evaluate {
  const [only] = links;
  if (only && links.length === 1) return ofTwo(only.at, first, only.operand, COMPARISONS[only.operator]);

  const steps = links.map(({ at, operator, operand }) => ({
    holds: COMPARISONS[operator],
    evaluate: ofOne(at, operand, (value) => value),
  }));
  return chain(compileExpression(first), (value, frame) => {
    let left = value;
    const broken = firstResult(steps, ({ holds, evaluate }) =>
      andThen(evaluate(frame), (right) => {
        if (!holds(left, right)) return true;
        left = right;
        return undefined;
      }),
    );
    return andThen(broken, (isBroken) => !isBroken);
  });
}

function compileConditional({ test, consequent, alternate }: ExpressionOf<'conditional'>): Evaluate {
  const whenTrue = compileExpression(consequent);
  // Never strict, so that `{{ 'x' if y }}` may print nothing.
  const whenFalse: Evaluate = alternate
    ? compileExpression(alternate)
    : () => new Undefined(() => "an inline 'if' was false and has no 'else'", false);
  return chain(compileCondition(test), (holds, frame) => (holds ? whenTrue(frame) : whenFalse(frame)));
}
