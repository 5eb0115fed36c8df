import { compareText } from '@brine/core';

/** `count` minions at random. Those that are away make up the number only when too few are connected. */
export function subsetOf(minions: readonly string[], count: number, isConnected: (id: string) => boolean): string[] {
  return minions
    .map((id) => ({ id, rank: Math.random() + (isConnected(id) ? 0 : 1) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count)
    .map(({ id }) => id)
    .sort(compareText);
}
