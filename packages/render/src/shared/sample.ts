import { randomInt } from 'node:crypto';
import { BrineError, type Value } from '@brine/core';
import { hexDigest, type TextOrBytes } from './encoding';
import { SeededRandom } from './seeded-random';

/** `size` of the items in random order. A seed, such as a minion's id, picks the same ones as it does in Salt. */
export function sample(items: readonly Value[], size: number, seed?: TextOrBytes): Value[] {
  if (size < 0 || size > items.length) throw new BrineError(`cannot pick ${size} of ${items.length} items`);
  const random =
    seed === undefined ? { below: (bound: number) => randomInt(bound) } : new SeededRandom(hexDigest('sha512', seed));
  // Python has two ways to draw, chosen by size, and they pick different items.
  const mostForPool = 21 + (size > 5 ? 4 ** Math.ceil(Math.log2(size * 3) / 2) : 0);
  if (items.length > mostForPool) {
    const chosen = new Set<number>();
    while (chosen.size < size) chosen.add(random.below(items.length));
    return Array.from(chosen, (index) => items[index] ?? null);
  }
  const pool = [...items];
  return Array.from({ length: size }, () => {
    const index = random.below(pool.length);
    const drawn = pool[index] ?? null;
    pool[index] = pool.at(-1) ?? null;
    pool.pop();
    return drawn;
  });
}
