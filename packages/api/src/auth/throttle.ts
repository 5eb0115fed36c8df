const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;
const FORGOTTEN_AFTER_MS = 15 * 60_000;
const MOST_REMEMBERED = 10_000;

/** Slows whoever guesses passwords. Nothing is counted by user alone, which would let a stranger lock anyone out. */
export class LoginThrottle {
  readonly #byUserAtAddress = new Throttle(5);
  readonly #byAddress = new Throttle(25);

  waitMs(user: string, address: string): number {
    return Math.max(this.#byUserAtAddress.waitMs(`${address} ${user}`), this.#byAddress.waitMs(address));
  }

  noteFailure(user: string, address: string): void {
    // One script with an old password must not lock out everyone who shares its address.
    if (this.#byUserAtAddress.noteFailure(`${address} ${user}`)) this.#byAddress.noteFailure(address);
  }

  noteSuccess(user: string, address: string): void {
    this.#byUserAtAddress.forgive(`${address} ${user}`);
  }
}

/** Counts failures by some key. After a few, each further one doubles the wait before the next try. */
class Throttle {
  /** The longest idle first. */
  readonly #failures = new Map<string, { count: number; latest: number }>();

  constructor(private readonly freeFailures: number) {}

  waitMs(key: string): number {
    const { count = 0, latest = 0 } = this.#recent(key) ?? {};
    if (count < this.freeFailures) return 0;
    const wait = Math.min(FIRST_WAIT_MS * 2 ** (count - this.freeFailures), LONGEST_WAIT_MS);
    return Math.max(latest + wait - performance.now(), 0);
  }

  /** Says whether it was one of the free ones. */
  noteFailure(key: string): boolean {
    const count = (this.#recent(key)?.count ?? 0) + 1;
    this.forgive(key);
    this.#failures.set(key, { count, latest: performance.now() });
    const [idlest = key] = this.#failures.keys();
    if (this.#failures.size > MOST_REMEMBERED) this.forgive(idlest);
    return count <= this.freeFailures;
  }

  forgive(key: string): void {
    this.#failures.delete(key);
  }

  #recent(key: string) {
    const known = this.#failures.get(key);
    return known && performance.now() - known.latest < FORGOTTEN_AFTER_MS ? known : undefined;
  }
}
