import { BrineError, type MinionFacts } from '@brine/core';
import type { Channel, Role } from '@brine/transport';
import type { Allowance } from './allowance';

/** One connection under an accepted key. Its `id` is the only identity that the master believes. */
export class Session {
  /** Resolves when the daemon is ready for jobs, or the connection has closed. */
  readonly settled: Promise<unknown>;
  markJoined: () => void = () => undefined;
  #facts: MinionFacts | undefined;

  constructor(
    readonly id: string,
    readonly role: Role,
    readonly channel: Channel,
    readonly allowance: Allowance,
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
}
