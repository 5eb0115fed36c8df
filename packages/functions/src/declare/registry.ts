import { andThen, BrineError, didYouMean, type FunctionCaller } from '@brine/core';
import { Returned, type DeclaredFunction } from './function';

export class UnknownFunctionError extends BrineError {
  constructor(name: string, known: Iterable<string>) {
    super(`'${name}' is not available${didYouMean(name, known) || '.'}`);
  }
}

/** Declarations by name and by alias. Of two with one name, the later wins. */
export class Registry<Entry extends { readonly name: string; readonly aliases?: readonly string[] }> {
  readonly #entries = new Map<string, Entry>();

  constructor(entries: Iterable<Entry>) {
    for (const entry of entries)
      for (const name of [entry.name, ...(entry.aliases ?? [])]) this.#entries.set(name, entry);
  }

  find(name: string): Entry | undefined {
    return this.#entries.get(name);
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

/**
 * Answers calls from `registry`, and hands those that it lacks to `others`. The context is asked for at each call,
 * because a context holds its own caller.
 */
export function callerOf<Context>(
  registry: Registry<DeclaredFunction<Context>>,
  context: () => Context,
  others?: FunctionCaller,
): FunctionCaller {
  const names = (): string[] => [...registry.names(), ...(others?.names() ?? [])];
  return {
    names,
    has: (fun) => registry.find(fun) !== undefined || others?.has(fun) === true,
    call(call) {
      const found = registry.find(call.fun);
      if (found)
        return andThen(found.invoke(call, context()), (result) => (result instanceof Returned ? result.value : result));
      if (others?.has(call.fun)) return others.call(call);
      throw new UnknownFunctionError(call.fun, names());
    },
  };
}
