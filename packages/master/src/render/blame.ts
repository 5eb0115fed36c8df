import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import type { Suspect } from './messages';

/** Tells the master who is computing. A transform can resume from a timer or socket of its own, so those are followed. */
export class Blame {
  readonly #scope = new AsyncLocalStorage<Suspect>();
  readonly #hook = createHook({ before: () => this.#onResume() });
  readonly #tell: (suspect: Suspect) => void;
  #last: Suspect | undefined;

  constructor(tell: (suspect: Suspect) => void) {
    this.#tell = tell;
  }

  announce(suspect: Suspect): void {
    this.#last = suspect;
    this.#tell(suspect);
  }

  follow<T>(suspect: Suspect, work: () => Promise<T>): Promise<T> {
    // Following costs every promise a little, so it begins only with the first transform.
    this.#hook.enable();
    this.announce(suspect);
    return this.#scope.run(suspect, work).finally(() => this.announce({ attempt: suspect.attempt }));
  }

  #onResume(): void {
    const suspect = this.#scope.getStore();
    if (suspect && suspect !== this.#last) this.announce(suspect);
  }
}
