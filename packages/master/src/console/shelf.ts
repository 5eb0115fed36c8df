import type { PartId } from '@brine/store';
import { MIB } from '@brine/transport';

/** Keeps something for each part of a job, until it is full or nobody has looked for a while. */
export class Shelf<Item> {
  readonly #kept = new Map<string, { item: Item; bytes: number }>();
  #bytes = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly limits = { bytes: 64 * MIB, idleMs: 300_000 }) {}

  find({ jid, minion }: PartId): Item | undefined {
    this.#idleTimer?.refresh();
    return this.#kept.get(jid + minion)?.item;
  }

  keep({ jid, minion }: PartId, item: Item, bytes: number): void {
    if (this.#kept.has(jid + minion)) return;
    this.#idleTimer ??= setTimeout(() => this.#shrinkTo(0), this.limits.idleMs).unref();
    this.#kept.set(jid + minion, { item, bytes });
    this.#bytes += bytes;
    if (this.#bytes > this.limits.bytes) this.#shrinkTo(this.limits.bytes / 2);
  }

  #shrinkTo(most: number): void {
    for (const [key, { bytes }] of this.#kept) {
      if (this.#bytes <= most) return;
      this.#kept.delete(key);
      this.#bytes -= bytes;
    }
  }
}
