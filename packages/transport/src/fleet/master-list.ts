import { describeAddress, type Address } from './address';

const FIRST_HELLO_MS = 3000;
/** Joining includes a compile of pillar, which waits its turn. */
const FIRST_JOIN_MS = 15_000;
const GROWTH = 3;
const MOST_GROWTHS = 4;

/** The port is its `ret_port`, and the key port its `publish_port`. */
export interface Master extends Address {
  readonly keyPort: number;
}

/** In milliseconds. Where there is none, a minion waits for as long as the step itself allows. */
export interface Patience {
  readonly hello?: number;
  readonly join?: number;
}

/** In which order a minion tries its masters, and how long it waits for each. */
export class MasterList {
  readonly #masters: readonly Master[];
  /** How often each has been too slow since the last connection. */
  readonly #lapses = new Map<Master, number>();
  #latest: Master | undefined;

  constructor(masters: readonly Master[], isShuffled: boolean) {
    const distinct = new Map(masters.map((master) => [describeAddress(master), master]));
    this.#masters = isShuffled ? shuffled([...distinct.values()]) : [...distinct.values()];
  }

  get hasSeveral(): boolean {
    return this.#masters.length > 1;
  }

  /** The one that the minion had last, and so has lost, comes last. */
  get round(): Master[] {
    return this.#masters.toSorted((a, b) => Number(a === this.#latest) - Number(b === this.#latest));
  }

  /** A frozen master and a busy one look alike. So the first wait is short, and each next one longer. */
  patienceWith(master: Master): Patience {
    if (!this.hasSeveral) return {};
    const factor = GROWTH ** Math.min(this.#lapses.get(master) ?? 0, MOST_GROWTHS);
    return { hello: FIRST_HELLO_MS * factor, join: FIRST_JOIN_MS * factor };
  }

  noteTooSlow(master: Master): void {
    this.#lapses.set(master, (this.#lapses.get(master) ?? 0) + 1);
  }

  noteJoined(master: Master): void {
    this.#latest = master;
    this.#lapses.clear();
  }

  describe(): string {
    return `${this.hasSeveral ? 'every master of' : 'the master at'} ${this.#masters.map(describeAddress).join(', ')}`;
  }
}

function shuffled<T>(items: readonly T[]): T[] {
  const drawn = items.map((item) => ({ item, lot: Math.random() }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
}
