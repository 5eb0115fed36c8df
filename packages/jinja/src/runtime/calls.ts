import { andThen, BrineError, isDict, typeName, type Awaitable, type Kwargs, type Value } from '@brine/core';
import type { Site } from '../source';
import type { Application, Argument, CallExpression } from '../syntax/ast';
import { asString, NO_KWARGS, wrongType } from '../values/arguments';
import { iterate } from '../values/iteration';
import { safeIf } from '../values/markup';
import { TemplateFunction, TemplateObject } from '../values/objects';
import { chain, compileAll, compileExpression } from './expressions';
import type { Evaluate, Frame } from './frame';

/** What is done to a value once the arguments beside it are known. */
type Apply = (subject: Value, args: readonly Value[], kwargs: Kwargs, frame: Frame) => Awaitable<Value>;

export type Transform = (subject: Value, frame: Frame) => Awaitable<Value>;

/** `makeCaller` gives the body of a `{% call %}` block, which the callee gets as `caller`. */
export function compileCall({ at, callee, args }: CallExpression, makeCaller?: (frame: Frame) => Value): Evaluate {
  const apply: Apply = (subject, values, kwargs, frame) =>
    call(subject, values, makeCaller ? new Map(kwargs).set('caller', makeCaller(frame)) : kwargs, frame);
  return chain(compileExpression(callee), withArguments(at, args, apply));
}

export function compileFilter({ at, name, args }: Application): Transform {
  return withArguments(at, args, (subject, values, kwargs, frame) =>
    frame.render.operations.filter(name, subject, values, kwargs, frame),
  );
}

export function compileTest({ at, name, args }: Application): Transform {
  return withArguments(at, args, (subject, values, kwargs, frame) =>
    frame.render.operations.test(name, subject, values, kwargs, frame),
  );
}

function call(callee: Value, args: readonly Value[], kwargs: Kwargs, { render, autoescape }: Frame): Awaitable<Value> {
  if (callee instanceof TemplateFunction) return andThen(callee.call(args, kwargs), (text) => safeIf(autoescape, text));
  if (callee instanceof TemplateObject && callee.call) return render.clock.waitFor(callee.call(args, kwargs));
  throw new BrineError(`a value of type ${typeName(callee)} cannot be called`);
}

function withArguments(site: Site, args: readonly Argument[], apply: Apply): Transform {
  if (args.length === 0) {
    return (subject, frame) => {
      frame.render.site = site;
      return apply(subject, [], NO_KWARGS, frame);
    };
  }
  const evaluate = compileAll(args.map(({ value }) => value));
  const isPlain = args.every(({ kind }) => kind === 'positional');
  const finish = (subject: Value, values: Value[], frame: Frame) => {
    frame.render.site = site;
    if (isPlain) return apply(subject, values, NO_KWARGS, frame);
    const { positional, kwargs } = arrange(args, values);
    return apply(subject, positional, kwargs, frame);
  };
  return (subject, frame) => {
    const values = evaluate(frame);
    if (values instanceof Promise) return values.then((settled) => finish(subject, settled, frame));
    return finish(subject, values, frame);
  };
}

function arrange(args: readonly Argument[], values: readonly Value[]): { positional: Value[]; kwargs: Kwargs } {
  let positional: Value[] = [];
  const kwargs = new Map<string, Value>();
  const addKeyword = (name: string, value: Value) => {
    if (kwargs.has(name)) throw new BrineError(`the argument '${name}' is given twice`);
    kwargs.set(name, value);
  };
  args.forEach((argument, index) => {
    const value = values[index] ?? null;
    if (argument.kind === 'keyword') addKeyword(argument.name, value);
    else if (argument.kind === 'positional') positional.push(value);
    else if (argument.kind === '*') positional = positional.concat(iterate(value));
    else if (isDict(value)) for (const [key, item] of value) addKeyword(asString(key), item);
    else throw wrongType('a mapping after **', value);
  });
  return { positional, kwargs };
}
