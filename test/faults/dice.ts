import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** Chance that repeats for the same seed. Whatever runs beside something else has dice of its own. */
export class Dice {
  #throws = 0;

  constructor(private readonly seed: string) {}

  for(purpose: string): Dice {
    return new Dice(`${this.seed}/${purpose}`);
  }

  below(bound: number): number {
    return createHash('sha256').update(`${this.seed}#${this.#throws++}`).digest().readUInt32BE() % bound;
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.below(items.length)];
    if (item === undefined) throw new Error('there is nothing to pick from');
    return item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }

  pause(longestMs: number): Promise<void> {
    return sleep(this.below(longestMs));
  }
}
