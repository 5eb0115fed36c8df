import type { Awaitable, Call, Value } from '@brine/core';
import { bindArguments, type Signature } from './bind';
import type { Arguments, Parameters } from './parameters';

/** A value with more to say: the exit status of a command, or the outputter that suits it. */
export class Returned {
  constructor(
    readonly value: Value,
    readonly retcode: number,
    readonly outputter?: string,
  ) {}
}

interface FunctionTraits {
  /** One sentence, for `sys.doc` and the reference. */
  readonly summary: string;
  /** Other names for the same function. */
  readonly aliases?: readonly string[];
  /** Set when the answer depends on the clock or on chance, which keeps a compile out of the cache. */
  readonly volatile?: boolean;
}

export interface FunctionDeclaration<P extends Parameters, Context> extends Signature<P>, FunctionTraits {
  /** Fails by throwing a `BrineError`. */
  readonly run: (args: Arguments<P>, context: Context) => Awaitable<Value | Returned>;
}

/** An execution function or a runner. What it may touch is set by the `Context` that it asks for. */
export interface DeclaredFunction<Context> extends Signature, FunctionTraits {
  readonly invoke: (call: Call, context: Context) => Awaitable<Value | Returned>;
}

/** Makes the `define...` function for one kind of context, so that declarations need no annotations. */
export function functionsOf<Context>() {
  return <const P extends Parameters>(declaration: FunctionDeclaration<P, Context>): DeclaredFunction<Context> => {
    const { run, ...described } = declaration;
    return {
      ...described,
      invoke: ({ args, kwargs }, context) => run(bindArguments(declaration, args, kwargs), context),
    };
  };
}
