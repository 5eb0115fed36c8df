import { describeError, windowWidth, type Batch, type Ending } from '@brine/core';
import type { Job } from '@brine/store';
import type { Channel } from '@brine/transport';
import type { Endings } from '../jobs/endings';
import type { BoardParts } from '../jobs/job-board';
import { RunningPart, type JobWatcher } from '../jobs/running-part';
import { Window } from './window';

/** How a part is stored until its turn. It stays true if the master dies, so a restart has nothing to repair. */
export const AWAITING_TURN: Ending = { outcome: 'not started', reason: 'the batch has not reached it' };
const AWAY: Ending = { outcome: 'not connected', reason: 'it was away when its turn came, so the job will not run' };

export interface RolloutOrder {
  readonly job: Job;
  readonly minions: readonly string[];
  readonly batch: Batch;
  readonly patienceMs: number;
  readonly watcher: JobWatcher;
  readonly secrets: string[];
  /** Sends the job's offer, and tracks the part from then on. A minion on another master has no channel here. */
  readonly offer: (part: RunningPart, channel: Channel | undefined) => void;
}

/** One job on its way through a window. Each minion's part is opened in the store, and then offered as any other. */
export class Rollout {
  /** Resolves when the watcher has heard of every minion. */
  readonly finished: Promise<void>;
  readonly #window: Window;
  readonly #offered = new Set<RunningPart>();
  /** The minions whose turn has come, and whose parts the store is opening. */
  readonly #opening = new Set<string>();
  #finish = (): void => undefined;
  #untold: number;
  #stopping: { ending: Ending; heldBack: string[]; stored: Promise<unknown> } | undefined;

  constructor(
    private readonly parts: Pick<BoardParts, 'store' | 'roster' | 'cluster' | 'log'>,
    private readonly endings: Endings,
    readonly order: RolloutOrder,
  ) {
    const { minions, batch } = order;
    const connected = minions.filter((minion) => parts.roster.isConnected(minion)).length;
    this.finished = new Promise((resolve) => (this.#finish = resolve));
    this.#untold = minions.length;
    this.#window = new Window(minions, windowWidth(batch.size, connected), batch, {
      admit: (minion) => void this.#admit(minion),
      stopped: (reason, unstarted) => this.#holdBack(reason, unstarted),
    });
  }

  start(): void {
    this.#window.fill();
  }

  /** From this call on, no minion is granted the job. Resolves with those that are held back, once that is stored. */
  async stop(reason: string): Promise<string[]> {
    this.#window.stop(reason);
    await this.#stopping?.stored;
    return this.#stopping?.heldBack ?? [];
  }

  async #admit(minion: string): Promise<void> {
    const { job, secrets, offer } = this.order;
    if (!this.parts.roster.isConnected(minion) && !(await this.#seesWholeFleet())) {
      return this.#endUnstarted([minion], this.#stopping?.ending ?? AWAITING_TURN);
    }
    // Taken before the part is opened: a daemon that connects meanwhile is told that the job will not run.
    const daemon = this.parts.roster.daemonOf(minion);
    const isConnected = this.parts.roster.isConnected(minion);
    const part = this.#partFor(minion);
    if (isConnected) this.#opening.add(minion);
    const fault = await this.parts.store.updateUnstarted(job.jid, [minion], isConnected ? undefined : AWAY).then(
      (count) => (count === 1 ? undefined : 'its job was pruned'),
      (error: unknown) => `the store failed (${describeError(error)})`,
    );
    if (fault !== undefined) this.#window.stop(fault);
    this.#opening.delete(minion);

    if (!isConnected) part.tell(AWAY, false);
    else if (this.#stopping) await this.endings.declareUnoffered(part, this.#stopping.ending);
    else {
      this.#offered.add(part);
      daemon?.tellSecrets(secrets);
      offer(part, daemon?.channel);
    }
  }

  /** Stops the batch if not, which would otherwise pass over every minion of the other masters as away. */
  async #seesWholeFleet(): Promise<boolean> {
    const { cluster } = this.parts;
    await cluster.catchUp();
    try {
      cluster.assertSeated();
      return true;
    } catch (error) {
      this.#window.stop(describeError(error));
      return false;
    }
  }

  #partFor(minion: string): RunningPart {
    const { job, patienceMs, watcher } = this.order;
    const part: RunningPart = new RunningPart(job, minion, patienceMs, {
      progress: (progress) => watcher.progress(progress),
      ended: (_, ending, isStored) => {
        this.#offered.delete(part);
        this.#tell(minion, ending, isStored);
        this.#window.ended(minion, ending);
      },
    });
    return part;
  }

  #holdBack(reason: string, unstarted: string[]): void {
    const ending: Ending = { outcome: 'not started', reason: `the batch stopped because ${reason}` };
    const untaken = [...this.#offered].filter(({ isOffered }) => isOffered);
    for (const part of untaken) {
      part.isOffered = false;
      part.stopWaiting();
      void this.endings.declare(part, ending);
    }
    const heldBack = [...untaken.map(({ minion }) => minion), ...this.#opening, ...unstarted];
    this.#stopping = { ending, heldBack, stored: this.#endUnstarted(unstarted, ending) };
  }

  async #endUnstarted(minions: string[], ending: Ending): Promise<void> {
    const { jid } = this.order.job;
    await this.parts.store.updateUnstarted(jid, minions, ending).catch((error: unknown) => {
      this.parts.log.error(`cannot store why the batch ${jid} stopped: ${describeError(error)}`);
    });
    for (const minion of minions) this.#tell(minion, ending, false);
  }

  #tell(minion: string, ending: Ending, isStored: boolean): void {
    this.order.watcher.ended(minion, ending, isStored);
    if (--this.#untold === 0) this.#finish();
  }
}
