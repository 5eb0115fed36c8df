const MOST_BYTES = 128 * 2 ** 20;

/** Bounds the events that the reactor holds, by their number and by their size. */
export class Backlog {
  #count = 0;
  #bytes = 0;

  constructor(private readonly mostEvents: number) {}

  get count(): number {
    return this.#count;
  }

  /** Gives the function that frees the place, or undefined if there is none. */
  take(bytes: number): (() => void) | undefined {
    if (this.#count >= this.mostEvents || this.#bytes + bytes > MOST_BYTES) return undefined;
    this.#add(1, bytes);
    return () => this.#add(-1, -bytes);
  }

  #add(count: number, bytes: number): void {
    this.#count += count;
    this.#bytes += bytes;
  }
}
