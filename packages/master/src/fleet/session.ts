import { BrineError, describeError, type MinionFacts } from '@brine/core';
import { fromMaster, type Channel, type Role } from '@brine/transport';
import type { Allowance } from './allowance';

/** One connection under an accepted key. Its `id` is the only identity that the master believes. */
export class Session {
  /** Resolves when the daemon is ready for jobs, or the connection has closed. */
  readonly settled: Promise<unknown>;
  markJoined: () => void = () => undefined;
  /** Resolves when the minion has the secrets that it was last told, or the connection has closed. */
  secretsHeard: Promise<unknown> = Promise.resolve();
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

  /** Messages keep their order, so the minion has these before anything that is sent after them. */
  tellSecrets(secrets: string[]): void {
    if (secrets.length === 0) return;
    this.secretsHeard = this.channel.request(fromMaster.secrets, secrets).catch((error: unknown) => {
      this.channel.close(`the minion could not be told its secrets: ${describeError(error)}`);
    });
  }

  learn({ grains, opts }: Omit<MinionFacts, 'id'>): void {
    const { id } = this;
    this.#facts = { id, grains: grains.set('id', id), opts: opts.set('id', id) };
  }
}
