import { andThen, type Awaitable } from '@brine/core';

/**
 * Runs `step` on each item, also those added on the way, until one gives something other than undefined, which is
 * the result. This is where a render suspends: it stays a plain loop until a step answers with a promise.
 */
export function firstResult<Item, Result>(
  items: readonly Item[],
  step: (item: Item, index: number) => Awaitable<Result | undefined>,
  from = 0,
): Awaitable<Result | undefined> {
  for (let index = from, item; (item = items[index]) !== undefined; index++) {
    const result = step(item, index);
    if (result instanceof Promise) return resume(items, step, index, result);
    if (result !== undefined) return result;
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
  for (let index = suspendedAt + 1, item; result === undefined && (item = items[index]) !== undefined; index++) {
    const next = step(item, index);
    result = next instanceof Promise ? await next : next;
  }
  return result;
}

/** `map`, where each call is finished before the next begins. */
export function mapInOrder<Item, Result>(
  items: readonly Item[],
  transform: (item: Item) => Awaitable<Result>,
): Awaitable<Result[]> {
  const results: Result[] = [];
  const keep = (result: Result) => void results.push(result);
  return andThen(
    firstResult(items, (item) => andThen(transform(item), keep)),
    () => results,
  );
}
