import { BrineError, type MinionFacts } from '@brine/core';
import type { Channel, Role } from '@brine/transport';

const MAX_RENDERS_AT_ONCE = 64;

/** One connection under an accepted key. Its `id` is the only identity that the master believes. */
export class Session {
  /** Resolves when the daemon is ready for jobs, or the connection has closed. */
  readonly settled: Promise<unknown>;
  markJoined: () => void = () => undefined;
  #facts: MinionFacts | undefined;
  #renders = 0;

  constructor(
    readonly id: string,
    readonly role: Role,
    readonly channel: Channel,
  ) {
    this.settled = Promise.race([channel.closed, new Promise<void>((resolve) => (this.markJoined = resolve))]);
  }

  get facts(): MinionFacts {
    if (!this.#facts) throw new BrineError('the minion has not announced its grains');
    return this.#facts;
  }

  learn({ grains, opts }: Omit<MinionFacts, 'id'>): void {
    const { id } = this;
    this.#facts = { id, grains: grains.set('id', id), opts: opts.set('id', id) };
  }

  /** Bounds the renders of one connection, so that it cannot fill the queue that all minions share. */
  async rendering<T>(render: () => Promise<T>): Promise<T> {
    if (this.#renders >= MAX_RENDERS_AT_ONCE) {
      throw new BrineError(`this minion already has ${MAX_RENDERS_AT_ONCE} compiles under way`);
    }
    this.#renders++;
    return render().finally(() => this.#renders--);
  }
}
