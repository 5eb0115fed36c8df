/** A time limit whose clock stops while its holder waits for a call. */
export class Allowance {
  #leftMs: number;
  #since = 0;
  #waits = 0;
  #timer: NodeJS.Timeout | undefined;
  #isOver = false;

  constructor(
    seconds: number,
    private readonly onSpent: () => void,
  ) {
    this.#leftMs = seconds * 1000;
    this.#resume();
  }

  async waitFor<T>(call: Promise<T>): Promise<T> {
    if (this.#waits++ === 0) {
      clearTimeout(this.#timer);
      this.#leftMs -= performance.now() - this.#since;
    }
    try {
      return await call;
    } finally {
      if (--this.#waits === 0 && !this.#isOver) this.#resume();
    }
  }

  end(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }

  #resume(): void {
    this.#since = performance.now();
    this.#timer = setTimeout(this.onSpent, Math.max(this.#leftMs, 0));
  }
}

/** Completes "the transform 'NAME' ...". */
export function describeOvertime(seconds: number): string {
  return `did not finish in ${seconds} s (the setting transform_timeout)`;
}
