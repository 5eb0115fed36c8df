import { BrineError, describeError } from '@brine/core';

const MOST_SHOWN = 50;

/** Gathers the faults of one compile, so that the operator can mend them all at once. */
export class Faults {
  readonly #messages = new Set<string>();
  hasPassedAny = false;

  /** With `passOn`, each fault goes there instead, and the compile carries on as if there were none. */
  constructor(private readonly passOn?: (error: BrineError) => void) {}

  get isEmpty(): boolean {
    return this.#messages.size === 0;
  }

  /** Once more have been found than are shown, it is not worth looking for others. */
  get isFull(): boolean {
    return this.#messages.size > MOST_SHOWN;
  }

  /** Anything but a `BrineError` is a bug, and is thrown on. */
  add(error: unknown): void {
    if (!(error instanceof BrineError)) throw error;
    if (this.passOn) {
      this.hasPassedAny = true;
      this.passOn(error);
    } else this.#messages.add(describeError(error));
  }

  /** What `step` gives, or undefined once its fault is noted. */
  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      this.add(error);
      return undefined;
    }
  }

  async settle<T>(step: Promise<T>): Promise<T | undefined> {
    try {
      return await step;
    } catch (error) {
      this.add(error);
      return undefined;
    }
  }

  messages(): string[] {
    const shown = [...this.#messages].slice(0, MOST_SHOWN);
    return this.isFull ? [...shown, `These are only the first ${MOST_SHOWN} faults.`] : shown;
  }
}
