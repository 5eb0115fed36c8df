import { BrineError, type Awaitable, type Call, type Kwargs, type Value } from '@brine/core';
import { binderFor, type Binder, type Signature } from './bind';
import { flag, type Arguments, type Parameters } from './parameters';

/** A value with more to say: the exit status of a command, the outputter that suits it, or a dry run's plan. */
export class Returned {
  constructor(
    readonly value: Value,
    readonly retcode: number,
    readonly outputter?: string,
    readonly plan?: Uint8Array,
    readonly outline?: Uint8Array,
  ) {}
}

export function valueOf(result: Value | Returned): Value {
  return result instanceof Returned ? result.value : result;
}

interface FunctionTraits {
  /** One sentence, for `sys.doc` and the reference. */
  readonly summary: string;
  /** Other names for the same function. */
  readonly aliases?: readonly string[];
  /** Set when the answer depends on the clock or on chance, which keeps a compile out of the cache. */
  readonly volatile?: boolean;
  /** Set when it changes nothing but the minion's cache. Any other is taken to act, and no plan can call it. */
  readonly onlyLooks?: boolean;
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
export function functionsOf<Context>(shared: Pick<FunctionTraits, 'onlyLooks'> = {}) {
  return <const P extends Parameters>(declaration: FunctionDeclaration<P, Context>): DeclaredFunction<Context> => {
    const { run, ...described } = { ...shared, ...declaration };
    const actsBlindly = !described.onlyLooks && !Object.hasOwn(declaration.parameters, 'test');
    let bind: Binder<Arguments<P>> | undefined;
    return {
      ...described,
      invoke({ args, kwargs }, context) {
        bind ??= binderFor(declaration);
        return run(bind(args, actsBlindly ? withoutTest(declaration.name, kwargs) : kwargs), context);
      },
    };
  };
}

/** Whatever a function gathers, a request for a dry run must never reach it as one more argument. */
function withoutTest(fun: string, kwargs: Kwargs): Kwargs {
  const test = kwargs.get('test');
  if (test === undefined) return kwargs;
  if (test !== null && flag.read(test) !== false)
    throw new BrineError(`${fun} cannot predict what it would do, so it refuses test=True and was not run`);
  return new Map([...kwargs].filter(([name]) => name !== 'test'));
}
