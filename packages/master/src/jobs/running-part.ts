import { decodeAs, partialReturn, str } from '@brine/core';
import type { Ending, FunctionReturn } from '@brine/core';
import type { Job } from '@brine/store';
import { fromMinion, objectionToSending, type BodyOf, type Channel, type Progress } from '@brine/transport';
import { waitPatiently } from './patience';

const LONGEST_STATE_NAME = 200;

/** Whoever waits for a job. */
export interface JobWatcher {
  /** Set on one that only passes word on to the master that sent the job. */
  readonly isRelay?: boolean;
  progress(progress: Progress): void;
  /** `isStored` is false when the store does not have this ending: it could not take it, or it was revealed. */
  ended(minion: string, ending: Ending, isStored: boolean): void;
}

/** One minion's part in a job, from its start until the store has its ending. */
export class RunningPart {
  /** The connection over which the ending is expected. */
  channel: Channel | undefined;
  /** Set until the minion takes or declines the job, or the offer is withdrawn. */
  isOffered = false;
  /** Known once the minion has said that it took the job. */
  pid: number | undefined;
  heldBytes = 0;
  #endWait: (() => void) | undefined;
  /** Kept encoded, which takes a fraction of the memory, in case the minion never comes back to say more. */
  readonly #batches: Uint8Array[] = [];
  #revealed: FunctionReturn | undefined;
  #done = 0;
  #failed = 0;

  constructor(
    readonly job: Job,
    readonly minion: string,
    /** How long the minion may be silent before it counts as lost. */
    readonly patienceMs: number,
    private watcher?: JobWatcher,
  ) {}

  get isAwaitedHere(): boolean {
    return this.watcher !== undefined && !this.watcher.isRelay;
  }

  passOn(progress: Progress): void {
    this.watcher?.progress(progress);
  }

  /** The watcher hears of one ending only. */
  tell(ending: Ending, isStored: boolean): void {
    const result = ending.outcome === 'returned' ? this.#revealed : undefined;
    this.watcher?.ended(this.minion, result ? { ...ending, result } : ending, isStored && !result);
    this.watcher = this.#revealed = undefined;
  }

  /** The watcher gets this in place of the return that is stored. Nobody else does. */
  reveal(result: FunctionReturn): void {
    if (this.watcher) this.#revealed = result;
  }

  /** Calls `giveUp` when patience runs out, unless `stopWaiting` comes first. */
  waitOrGiveUp(giveUp: () => void): void {
    this.#endWait ??= waitPatiently(this.patienceMs, giveUp);
  }

  /** The states that the minion has reported so far, unless together they are more than the operator could be sent. */
  partialResult(): FunctionReturn | undefined {
    const result = partialReturn(this.#batches.flatMap((batch) => decodeAs(fromMinion.progress.body, batch).results));
    return result && objectionToSending(result) === undefined ? result : undefined;
  }

  stopWaiting(): void {
    this.#endWait?.();
    this.#endWait = undefined;
  }

  /** `batch` is the same message as it came. */
  addResults({ results, total }: BodyOf<typeof fromMinion.progress>, batch: Uint8Array, room: number): void {
    if (results.length > 0 && batch.length <= room) {
      // The batch is a slice, which would keep a whole buffer alive.
      this.#batches.push(new Uint8Array(batch));
      this.heldBytes += batch.length;
    }
    this.#done += results.length;
    this.#failed += results.filter(({ fields }) => fields.get('result') === false).length;
    const last = str(results.at(-1)?.fields.get('__id__') ?? '').slice(0, LONGEST_STATE_NAME);
    this.passOn({ minion: this.minion, done: this.#done, total, failed: this.#failed, last });
  }
}
