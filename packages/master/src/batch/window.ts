import { hasRun, type Batch, type Ending } from '@brine/core';

/** A timer that is set for longer fires at once. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

export interface WindowEvents {
  /** It is this minion's turn. Its ending is owed to `ended`, later. */
  admit(minion: string): void;
  /** Told at most once, with the minions that will now never have their turn. */
  stopped(reason: string, unstarted: string[]): void;
}

/** The sliding window of a batch: who starts next, and when nobody does any more. */
export class Window {
  readonly #waiting: string[];
  readonly #excused: ReadonlySet<string>;
  readonly #failed: string[] = [];
  readonly #lost: string[] = [];
  #freePlaces: number;
  #isStopped = false;

  constructor(
    minions: readonly string[],
    private readonly width: number,
    private readonly rules: Omit<Batch, 'size'>,
    private readonly events: WindowEvents,
  ) {
    this.#waiting = minions.toReversed();
    this.#excused = new Set(rules.excused);
    this.#freePlaces = width;
  }

  fill(): void {
    for (let minion; this.#freePlaces > 0 && (minion = this.#waiting.pop()) !== undefined;) {
      this.#freePlaces--;
      this.events.admit(minion);
    }
  }

  ended(minion: string, ending: Ending): void {
    const { waitSeconds, maxFailures = Infinity } = this.rules;
    if (hasFailed(ending, this.rules) && !this.#excused.has(minion)) this.#failed.push(minion);
    // A lost minion may still be running the job, or the job may be what cut it off. Either way it keeps its place.
    if (ending.outcome === 'lost') this.#lost.push(minion);

    if (this.#failed.length >= maxFailures) this.stop(`${someOf(this.#failed)} failed`);
    else if (this.#lost.length >= this.width) this.stop(`it lost ${someOf(this.#lost)}`);
    else if (ending.outcome === 'lost') return;
    else if (waitSeconds === 0 || !hasRun(ending)) this.#freePlace();
    else setTimeout(() => this.#freePlace(), Math.min(waitSeconds * 1000, LONGEST_WAIT_MS)).unref();
  }

  stop(reason: string): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.events.stopped(reason, this.#waiting.splice(0).reverse());
  }

  #freePlace(): void {
    this.#freePlaces++;
    this.fill();
  }
}

/** A minion that never ran the job says nothing of whether the job is safe, so it is no failure here. */
function hasFailed(ending: Ending, { failsOnFalse }: Pick<Batch, 'failsOnFalse'>): boolean {
  if (ending.outcome !== 'returned') return hasRun(ending);
  return ending.result?.retcode !== 0 || (failsOnFalse === true && ending.result.value === false);
}

function someOf(minions: readonly string[]): string {
  return minions.length <= 3 ? minions.join(', ') : `${minions.length} minions`;
}
