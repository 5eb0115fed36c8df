import {
  andThen,
  BrineError,
  didYouMean,
  wildcardOf,
  type Awaitable,
  type Call,
  type FunctionCaller,
  type Value,
} from '@brine/core';
import { valueOf, type DeclaredFunction, type Returned } from './function';

export class UnknownFunctionError extends BrineError {
  constructor(name: string, known: Iterable<string>) {
    super(`'${name}' is not available${didYouMean(name, known) || '.'}`);
  }
}

/** Declarations by name and by alias. Of two with one name, the later wins. */
export class Registry<Entry extends { readonly name: string; readonly aliases?: readonly string[] }> {
  readonly #entries = new Map<string, Entry>();

  constructor(entries: Iterable<Entry>) {
    for (const entry of entries) {
      this.#entries.set(entry.name, entry);
      entry.aliases?.forEach((alias) => this.#entries.set(alias, entry));
    }
  }

  /** A registry that has `entries` over these. */
  with(entries: Iterable<Entry>): Registry<Entry> {
    const extended = new Registry(entries);
    for (const [name, entry] of this.#entries) if (!extended.#entries.has(name)) extended.#entries.set(name, entry);
    return extended;
  }

  find(name: string): Entry | undefined {
    return this.#entries.get(name) ?? this.#entries.get(wildcardOf(name));
  }

  get(name: string): Entry {
    const entry = this.find(name);
    if (!entry) throw new UnknownFunctionError(name, this.names());
    return entry;
  }

  names(): string[] {
    return [...this.#entries.keys()];
  }
}

/** A caller in the process that holds the declarations, which can therefore tell more than a value. */
export interface DirectCaller<Differences> extends FunctionCaller {
  declarationOf(fun: string): Omit<DeclaredFunction<never>, 'invoke'> | undefined;
  /** As `call`, but keeps the retcode, and lays `differences` over the function's context. */
  invoke(call: Call, differences?: Differences): Awaitable<Value | Returned>;
}

/**
 * Answers calls from `registry`, and hands those that it lacks to `others`. The context is asked for at each call,
 * because a context holds its own caller.
 */
export function callerOf<Context>(
  registry: Registry<DeclaredFunction<Context>>,
  context: () => Context,
  others?: FunctionCaller,
): DirectCaller<Partial<Context>> {
  const names = (): string[] => [...registry.names(), ...(others?.names() ?? [])];
  const invoke = (call: Call, differences?: Partial<Context>): Awaitable<Value | Returned> => {
    const found = registry.find(call.fun);
    if (found) return found.invoke(call, differences ? { ...context(), ...differences } : context());
    if (others?.has(call.fun)) return others.call(call);
    throw new UnknownFunctionError(call.fun, names());
  };
  return {
    names,
    invoke,
    has: (fun) => registry.find(fun) !== undefined || others?.has(fun) === true,
    declarationOf: (fun) => registry.find(fun),
    call: (call) => andThen(invoke(call), valueOf),
  };
}
