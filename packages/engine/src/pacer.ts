import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 4;

/** Keeps a long run of synchronous plans from starving the event loop. */
export class Pacer {
  #sliceEnds = performance.now() + SLICE_MS;

  isDue(): boolean {
    return performance.now() >= this.#sliceEnds;
  }

  async yield(): Promise<void> {
    await nextTurn();
    this.#sliceEnds = performance.now() + SLICE_MS;
  }
}
