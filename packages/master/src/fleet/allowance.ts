import { BrineError } from '@brine/core';
import type { Channel } from '@brine/transport';
import { Pace } from './pace';

const MAX_RENDERS_AT_ONCE = 64;
const FILE_LANES = 4;
/** How far ahead a minion may spend its share of events, and of the time that questions to the mine take. */
const EVENT_BURST_MS = 5000;
const MINE_BURST_MS = 10_000;

/** What one minion may have the master do at once, over all its connections, so that it cannot starve the others. */
export class Allowance {
  readonly events = new Pace(EVENT_BURST_MS);
  readonly mine = new Pace(MINE_BURST_MS);
  #renders = 0;
  readonly #lanes: Promise<unknown>[] = [];
  #nextLane = 0;

  async rendering<T>(render: () => Promise<T>): Promise<T> {
    if (this.#renders >= MAX_RENDERS_AT_ONCE) {
      throw new BrineError(`this minion already has ${MAX_RENDERS_AT_ONCE} compiles under way`);
    }
    this.#renders++;
    return render().finally(() => this.#renders--);
  }

  /** Reads for a few requests at a time, and only as fast as the minion takes the answers. */
  reading<T>(channel: Channel, read: () => Promise<T>): Promise<T> {
    const lane = (this.#nextLane = (this.#nextLane + 1) % FILE_LANES);
    const turn = Promise.resolve(this.#lanes[lane]).then(async () => {
      await channel.drained();
      if (!channel.isOpen) throw new BrineError('the minion that asked has gone');
      return read();
    });
    const ignore = (): void => undefined;
    this.#lanes[lane] = turn.then(ignore, ignore);
    return turn;
  }
}
