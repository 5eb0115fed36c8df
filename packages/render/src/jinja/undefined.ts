import { isDict, isList, type Awaitable, type Value } from '@brine/core';
import { Undefined } from '@brine/jinja';

/**
 * Runs code that knows nothing of undefined values. It may well succeed with one, as `pillar.get` does with an unused
 * default. If it fails, an undefined input is the likely cause, and has the better message.
 */
export function blamingUndefined<T>(inputs: Value, action: () => Awaitable<T>): Awaitable<T> {
  const blame = (error: unknown): never => {
    findUndefined(inputs)?.fail();
    throw error;
  };
  try {
    const result = action();
    return result instanceof Promise ? result.catch(blame) : result;
  } catch (error) {
    return blame(error);
  }
}

function findUndefined(root: Value): Undefined | undefined {
  const reached = new Set([root]);
  for (const value of reached) {
    if (value instanceof Undefined) return value;
    if (isList(value) || isDict(value)) for (const item of value.values()) reached.add(item);
  }
  return undefined;
}
