import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '@brine/core';
import type { PartId, SharedStore } from '@brine/store';

const RETRY_MS = 1000;

/**
 * The parts that this master has asked another to take over, and that it has no word of. The store lets it give one up
 * only while it is still the holder. That shows that nobody offered the part, unless this master has since claimed the
 * minion, which makes it the holder again. So a claim ends the handovers of its minion first.
 */
export class Handovers {
  readonly #jidsByMinion = new Map<string, Set<string>>();
  readonly #writes = new Set<Promise<unknown>>();

  constructor(private readonly store: Pick<SharedStore, 'declarePart'>) {}

  has({ jid, minion }: PartId): boolean {
    return this.#jidsByMinion.get(minion)?.has(jid) ?? false;
  }

  add({ jid, minion }: PartId): void {
    this.#jidsByMinion.set(minion, (this.#jidsByMinion.get(minion) ?? new Set<string>()).add(jid));
  }

  remove({ jid, minion }: PartId): void {
    const jids = this.#jidsByMinion.get(minion);
    if (jids?.delete(jid) && jids.size === 0) this.#jidsByMinion.delete(minion);
  }

  /** Ends the part, unless another master has it after all. It tries until the store answers. */
  async giveUp(part: PartId, ending: Ending): Promise<void> {
    while (this.has(part)) {
      const write = this.store.declarePart(part.jid, { minion: part.minion, ending });
      this.#writes.add(write);
      await write
        .finally(() => this.#writes.delete(write))
        .then(
          () => this.remove(part),
          () => sleep(RETRY_MS, undefined, { ref: false }),
        );
    }
  }

  /** Resolves when nothing more can be written about the minion's handovers. */
  async endAllOf(minion: string): Promise<void> {
    if (this.#jidsByMinion.delete(minion)) await Promise.allSettled(this.#writes);
  }
}
