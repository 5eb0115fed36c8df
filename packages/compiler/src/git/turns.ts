import { arrivesWithin } from '@brine/core';

const FETCHES_AT_ONCE = 6;
const LONGEST_TURN_MS = 3000;

/** Runs `work` while no other work of that name runs. */
export type Exclusively = <T>(name: string, work: () => Promise<T>) => Promise<T>;

/** For a process that has its cache to itself. */
export function takingTurns(): Exclusively {
  const last = new Map<string, Promise<unknown>>();
  return (name, work) => {
    const turn = (last.get(name) ?? Promise.resolve()).then(work);
    last.set(name, Promise.allSettled([turn]));
    return turn;
  };
}

/** Starts a few fetches at a time, as a server expects. One that is slow gives up its place, so a hang delays no other. */
export class FetchLanes {
  readonly #lanes: Promise<unknown>[] = [];

  run(fetch: () => Promise<void>): Promise<void> {
    const free = (this.#lanes.length >= FETCHES_AT_ONCE && this.#lanes.shift()) || Promise.resolve();
    const fetching = free.then(fetch);
    this.#lanes.push(free.then(() => arrivesWithin(LONGEST_TURN_MS, fetching)));
    return fetching;
  }
}
