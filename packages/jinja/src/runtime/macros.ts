import { andThen, BrineError, didYouMean, tuple, type Awaitable, type Kwargs, type Value } from '@brine/core';
import type { MacroDefinition } from '../syntax/ast';
import { TemplateFunction } from '../values/objects';
import { compileExpression } from './expressions';
import type { Evaluate, Execute, Frame } from './frame';
import { firstResult } from './sequencing';
import { compileBody } from './statements';
import type { Template } from './template';

interface CompiledMacro {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly fallbacks: readonly (Evaluate | undefined)[];
  readonly implicit: ReadonlySet<string>;
  readonly body: Execute;
}

export function compileMacro({ name, parameters, implicit, body }: MacroDefinition, template: Template) {
  const compiled: CompiledMacro = {
    name,
    parameters: parameters.map((parameter) => parameter.name),
    fallbacks: parameters.map(({ fallback }) => fallback && compileExpression(fallback)),
    implicit,
    body: compileBody(body, template),
  };
  return (frame: Frame): Value => new Macro(compiled, frame);
}

class Macro extends TemplateFunction {
  readonly typeName = 'macro';

  constructor(
    private readonly compiled: CompiledMacro,
    private readonly home: Frame,
  ) {
    super();
  }

  override call(args: readonly Value[], kwargs: Kwargs): Awaitable<string> {
    const { name, body } = this.compiled;
    const frame = this.home.child();
    const omitted = this.bindParameters(frame, args, kwargs);
    this.bindSurplus(frame, args, kwargs);
    const output = frame.render.captureWithin(`macro '${name}' called`, () =>
      andThen(this.applyDefaults(frame, omitted), () => body(frame)),
    );
    return andThen(output, ({ text }) => text);
  }

  override attribute(attribute: string): Value | undefined {
    const { name, parameters, implicit } = this.compiled;
    if (attribute === 'name') return name;
    if (attribute === 'arguments') return tuple(parameters);
    if (attribute === 'catch_kwargs') return implicit.has('kwargs');
    if (attribute === 'catch_varargs') return implicit.has('varargs');
    return attribute === 'caller' ? implicit.has('caller') : undefined;
  }

  override repr(): string {
    return `<Macro '${this.compiled.name}'>`;
  }

  /** Gives the positions of the parameters that the call left out. */
  private bindParameters(frame: Frame, args: readonly Value[], kwargs: Kwargs): number[] {
    const omitted: number[] = [];
    this.compiled.parameters.forEach((parameter, index) => {
      const value = index < args.length ? args[index] : kwargs.get(parameter);
      if (value === undefined) omitted.push(index);
      const explain = () => `the macro '${this.compiled.name}' was called without its argument '${parameter}'`;
      frame.variables.set(parameter, value === undefined ? frame.render.missing(explain) : value);
    });
    return omitted;
  }

  private bindSurplus({ variables, render }: Frame, args: readonly Value[], kwargs: Kwargs): void {
    const { name, parameters, implicit } = this.compiled;
    if (implicit.has('varargs')) {
      variables.set('varargs', tuple(args.slice(parameters.length)));
    } else if (args.length > parameters.length) {
      throw new BrineError(`the macro '${name}' takes at most ${parameters.length} argument(s), not ${args.length}`);
    }
    if (implicit.has('caller')) {
      const explain = () => `the macro '${name}' has no caller; call it with {% call %}`;
      variables.set('caller', kwargs.get('caller') ?? render.missing(explain));
    }
    if (kwargs.size === 0 && !implicit.has('kwargs')) return;
    const surplus = [...kwargs].filter(
      ([key]) => !parameters.includes(key, args.length) && !(key === 'caller' && implicit.has(key)),
    );
    if (implicit.has('kwargs')) variables.set('kwargs', new Map(surplus));
    else if (surplus[0]) throw new BrineError(`the macro '${name}' ${describeSurplus(surplus[0][0], parameters)}`);
  }

  private applyDefaults(frame: Frame, omitted: readonly number[]): Awaitable<undefined> {
    const { parameters, fallbacks } = this.compiled;
    return firstResult(omitted, (index) => {
      const parameter = parameters[index];
      const fallback = fallbacks[index];
      if (parameter === undefined || !fallback) return undefined;
      return andThen(fallback(frame), (value) => void frame.variables.set(parameter, value));
    });
  }
}

function describeSurplus(key: string, parameters: readonly string[]): string {
  if (parameters.includes(key)) return `was given '${key}' twice`;
  if (key === 'caller') return 'is used with {% call %}, but never calls caller()';
  return `takes no argument '${key}'${didYouMean(key, parameters)}`;
}
