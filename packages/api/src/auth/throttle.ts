const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;
const FORGOTTEN_AFTER_MS = 15 * 60_000;
const MOST_REMEMBERED = 10_000;

/** Counts failures by some key. After a few, each further one doubles the wait before the next try. */
export class Throttle {
  /** The longest idle first. */
  readonly #failures = new Map<string, { count: number; latest: number }>();

  constructor(
    private readonly freeFailures: number,
    private readonly now: () => number = () => performance.now(),
  ) {}

  waitMs(key: string): number {
    const { count = 0, latest = 0 } = this.#recent(key) ?? {};
    if (count < this.freeFailures) return 0;
    const wait = Math.min(FIRST_WAIT_MS * 2 ** (count - this.freeFailures), LONGEST_WAIT_MS);
    return Math.max(latest + wait - this.now(), 0);
  }

  noteFailure(key: string): void {
    const count = (this.#recent(key)?.count ?? 0) + 1;
    this.forgive(key);
    this.#failures.set(key, { count, latest: this.now() });
    const [idlest = key] = this.#failures.keys();
    if (this.#failures.size > MOST_REMEMBERED) this.forgive(idlest);
  }

  forgive(key: string): void {
    this.#failures.delete(key);
  }

  #recent(key: string) {
    const known = this.#failures.get(key);
    return known && this.now() - known.latest < FORGOTTEN_AFTER_MS ? known : undefined;
  }
}
