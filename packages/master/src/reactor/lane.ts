import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Dict } from '@brine/core';
import { askingRunners } from '../fleet/template-calls';
import { reactionTask } from '../render/tasks';
import type { MasterParts } from '../runners/context';
import type { Reactions } from './reaction';

/** Events that wait are rendered together, which costs far less than one at a time. */
const MOST_EVENTS_A_BATCH = 200;
const MOST_BYTES_A_BATCH = 2 ** 20;
/** After a batch, the next has this long to gather. Its jobs then share a commit too. */
const GATHERING_MS = 10;

export interface QueuedEvent {
  readonly tag: string;
  readonly data: Dict;
  readonly bytes: number;
}

/** Gives the reactions to each event. `onHostCall` is told when a template acts, after which it cannot be run again. */
type RenderEvents = (events: readonly QueuedEvent[], onHostCall: () => void) => Promise<Reactions[]>;

export function renderingOf(
  files: string,
  { renderers, launcher, sources }: MasterParts,
  client: { isOpen: boolean },
): RenderEvents {
  return (queued, onHostCall) => {
    const events = queued.map(({ tag, data }) => ({ tag, data }));
    const task = reactionTask({ files, events, snapshot: sources.newest }, onHostCall);
    return renderers.run(askingRunners(task, launcher), client);
  };
}

interface Waiting {
  readonly event: QueuedEvent;
  readonly resolve: (reactions: Reactions) => void;
}

/** Renders the events of one reaction file in their order. A file that is slow holds up no other. */
export class Lane {
  readonly #waiting: Waiting[] = [];
  #isBusy = false;

  constructor(private readonly render: RenderEvents) {}

  /** Never rejects. */
  add(event: QueuedEvent): Promise<Reactions> {
    return new Promise((resolve) => {
      this.#waiting.push({ event, resolve });
      if (!this.#isBusy) void this.#work();
    });
  }

  async #work(): Promise<void> {
    this.#isBusy = true;
    while (this.#waiting.length > 0) {
      await this.#settle(this.#nextBatch());
      if (this.#waiting.length < MOST_EVENTS_A_BATCH) await sleep(GATHERING_MS);
    }
    this.#isBusy = false;
  }

  #nextBatch(): Waiting[] {
    let room = MOST_BYTES_A_BATCH;
    const end = this.#waiting.findIndex(
      ({ event }, index) => (room -= event.bytes) < 0 || index === MOST_EVENTS_A_BATCH,
    );
    return this.#waiting.splice(0, end === -1 ? Infinity : Math.max(end, 1));
  }

  async #settle(batch: readonly Waiting[]): Promise<void> {
    const attempt = { canRepeat: batch.length > 1 };
    try {
      const all = await this.render(
        batch.map(({ event }) => event),
        () => (attempt.canRepeat = false),
      );
      for (const [index, { resolve }] of batch.entries()) resolve(all[index] ?? { reactions: [], faults: [] });
    } catch (error) {
      // One event may have made the template run away, which must not cost the others their reactions.
      for (const each of batch) {
        if (attempt.canRepeat) await this.#settle([each]);
        else each.resolve({ reactions: [], faults: [describeError(error)] });
      }
    }
  }
}
