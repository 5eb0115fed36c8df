/** Spreads the cost of one sender's work over time. Costs are in milliseconds, and are paid off as the clock runs. */
export class Pace {
  #paidOffAt = 0;

  /** `creditMs` is how much may be spent at once. */
  constructor(private readonly creditMs: number) {}

  /** How long until the sender is within its credit again. */
  get waitMs(): number {
    return Math.max(0, this.#paidOffAt - this.creditMs - performance.now());
  }

  charge(costMs: number): void {
    this.#paidOffAt = Math.max(this.#paidOffAt, performance.now()) + costMs;
  }
}
