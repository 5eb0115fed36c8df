import { BrineError } from '@brine/core';
import type { Channel } from '@brine/transport';

/** For work that must not outlive the command that asked for it: a batch, or an orchestration. */
export class ClientSignals {
  readonly #stoppers = new WeakMap<Channel, AbortController>();

  /** Aborted when the client asks for that, or goes away. */
  of(client: Channel): AbortSignal {
    return this.#stopperOf(client).signal;
  }

  stop(client: Channel): null {
    this.#stopperOf(client).abort(new BrineError('the operator interrupted it'));
    return null;
  }

  #stopperOf(client: Channel): AbortController {
    const known = this.#stoppers.get(client);
    if (known) return known;
    const stopper = new AbortController();
    this.#stoppers.set(client, stopper);
    void client.closed.then(() => stopper.abort(new BrineError('the command that started it went away')));
    return stopper;
  }
}
