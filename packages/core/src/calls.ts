import type { Awaitable } from './awaitable';
import type { Dict, Value } from './values/value';

export type Kwargs = ReadonlyMap<string, Value>;

/** One call of an execution function or a runner, such as `pillar.get app:port default=80`. */
export interface Call {
  readonly fun: string;
  readonly args: readonly Value[];
  readonly kwargs: Kwargs;
}

/** Whoever answers `salt['a.b'](...)`: this process, or a minion at the other end of a connection. */
export interface FunctionCaller {
  has(fun: string): boolean;
  /** Every name that `has` accepts, for suggestions. */
  names(): Iterable<string>;
  /** Throws a `BrineError` when the function is unknown, refuses its arguments or fails. */
  call(call: Call): Awaitable<Value>;
}

/** What a minion tells its master about itself. */
export interface MinionFacts {
  readonly id: string;
  readonly grains: Dict;
  /** The minion's settings under Salt's names, as templates see them in `opts`. */
  readonly opts: Dict;
}

/** How a function ended on one minion. */
export interface FunctionReturn {
  readonly value: Value;
  /** 0 for success, otherwise what `salt-call --retcode-passthrough` exits with. */
  readonly retcode: number;
  /** The outputter that suits the value, where that is not the default. */
  readonly outputter?: string | undefined;
  /** Set when the function gave no value, and `value` is the message that says why. */
  readonly isError?: boolean | undefined;
  /** What a dry run leaves for `plan=`, sealed by its minion. */
  readonly plan?: Uint8Array | undefined;
  /** A state run's `Outline`, encoded, since few readers want it. */
  readonly outline?: Uint8Array | undefined;
}

/** A job's function and arguments in Salt's shapes, where a job of several functions has a list of each. */
export function saltCallsOf(calls: readonly Call[]): { fun: Value; args: Value } {
  const [only] = calls.length === 1 ? calls : [];
  if (only) return { fun: only.fun, args: argumentsOf(only) };
  return { fun: calls.map(({ fun }) => fun), args: calls.map(argumentsOf) };
}

function argumentsOf({ args, kwargs }: Call): Value[] {
  return kwargs.size === 0 ? [...args] : [...args, new Map<Value, Value>([['__kwarg__', true], ...kwargs])];
}
