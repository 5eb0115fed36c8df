import type { Awaitable } from '@brine/core';

/**
 * Runs `step` on each item, also those added on the way, until one gives something other than undefined, which is
 * the result. This is how a render suspends: it is a plain loop until a step answers with a promise.
 */
export function firstResult<Item, Result>(
  items: readonly Item[],
  step: (item: Item, index: number) => Awaitable<Result | undefined>,
  from = 0,
): Awaitable<Result | undefined> {
  for (let index = from; index < items.length; index++) {
    const item = items[index];
    const result = item === undefined ? undefined : step(item, index);
    if (result === undefined) continue;
    return result instanceof Promise ? resume(items, step, index, result) : result;
  }
  return undefined;
}

async function resume<Item, Result>(
  items: readonly Item[],
  step: (item: Item, index: number) => Awaitable<Result | undefined>,
  suspendedAt: number,
  pending: Promise<Result | undefined>,
): Promise<Result | undefined> {
  let result: Result | undefined = await pending;
  for (let index = suspendedAt + 1; result === undefined && index < items.length; index++) {
    const item = items[index];
    const next = item === undefined ? undefined : step(item, index);
    result = next instanceof Promise ? await next : next;
  }
  return result;
}
