import { deepCopy, type Value } from '@brine/core';

/** The clock and chance for one minion. Two trees get the same throws, so that they differ only where they do. */
export class Dice {
  readonly #throws = new Map<string, Value>();
  readonly #counts = new Map<string, number>();

  /** `skewMs` puts the clock of the filters forward. */
  constructor(private readonly skewMs = 0) {}

  /** Begins again, for the next tree. */
  rewind(): void {
    this.#counts.clear();
  }

  get wasThrown(): boolean {
    return this.#counts.size > 0;
  }

  /** What the same question got at this turn for an earlier tree, or else `fresh`. */
  settle(question: string, fresh: Value): Value {
    const turn = this.#counts.get(question) ?? 0;
    this.#counts.set(question, turn + 1);
    const key = `${turn} ${question}`;
    if (!this.#throws.has(key)) this.#throws.set(key, fresh);
    return deepCopy(this.#throws.get(key) ?? null);
  }

  /** A filter does not say what it asks for. But that is a fraction, the time, or text whose length tells its kind. */
  readonly draw = (make: () => string): string => {
    const fresh = make().replace(/^\d{13}$/, (time) => String(Number(time) + this.skewMs));
    const settled = this.settle(Number(fresh) < 1 ? 'fraction' : `text of ${fresh.length}`, fresh);
    return typeof settled === 'string' ? settled : fresh;
  };
}
