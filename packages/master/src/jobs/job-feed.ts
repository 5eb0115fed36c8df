import { describeError, type Ending } from '@brine/core';
import type { Store } from '@brine/store';
import { toOperator, type Channel, type Progress, type Publication } from '@brine/transport';
import type { Dispatch } from './job-board';

type Watcher = Dispatch['watcher'];

/** Tells one `salt` how its job goes. Returns that it is slow to read wait in the store, and not in memory. */
export class JobFeed implements Watcher {
  /** Resolves when there is no more to tell. */
  readonly finished: Promise<unknown>;
  #finish = (): void => undefined;
  #jid = '';
  #backlog: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: Channel,
    private readonly store: Store,
    private readonly follow: Publication['follow'],
    private untold: number,
  ) {
    this.finished = new Promise<void>((resolve) => (this.#finish = resolve));
    if (follow === 'nothing') this.#finish();
  }

  started(jid: string): void {
    this.#jid = jid;
    this.client.notify(toOperator.started, jid);
  }

  progress(progress: Progress): void {
    if (this.follow === 'progress' && !this.client.isCongested) this.client.notify(toOperator.progress, progress);
  }

  ended(minion: string, ending: Ending, isStored: boolean): void {
    if (this.follow === 'nothing') return;
    if (isStored && ending.result && this.client.isCongested) this.#tellLater(minion);
    else this.#tell(minion, ending);
  }

  #tellLater(minion: string): void {
    this.#backlog = this.#backlog.then(async () => {
      await this.client.drained();
      if (!this.client.isOpen) return;
      try {
        const part = await this.store.part({ jid: this.#jid, minion });
        this.#tell(minion, part?.ending ?? { outcome: 'lost', reason: 'its return was pruned before it was read' });
      } catch (error) {
        this.client.close(describeError(error));
      }
    });
  }

  #tell(minion: string, ending: Ending): void {
    this.client.notify(toOperator.ended, { minion, ending });
    if (--this.untold === 0) this.#finish();
  }
}
