import type { MinionNews } from '@brine/output';
import type { PartId } from '@brine/store';
import { MIB } from '@brine/transport';

/** All that the console's lists need of one return. */
export interface Digest extends MinionNews {
  readonly hasPlan: boolean;
}

/**
 * The digests of returns that were lately looked at, so that a view which asks again decodes only what is new. It is
 * shared by all users, so ask it only for a part that the caller's view of the store has listed.
 */
export class Digests {
  readonly #kept = new Map<string, { digest: Digest; bytes: number }>();
  #bytes = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly limits = { bytes: 64 * MIB, idleMs: 300_000 }) {}

  find({ jid, minion }: PartId): Digest | undefined {
    this.#idleTimer?.refresh();
    return this.#kept.get(jid + minion)?.digest;
  }

  keep({ jid, minion }: PartId, digest: Digest, bytes: number): void {
    if (this.#kept.has(jid + minion)) return;
    this.#idleTimer ??= setTimeout(() => this.#shrinkTo(0), this.limits.idleMs).unref();
    this.#kept.set(jid + minion, { digest, bytes });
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
