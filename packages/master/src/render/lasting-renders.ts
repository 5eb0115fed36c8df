import { StoreAwayError, type PartId, type Store, type StoredRender } from '@brine/store';
import type { JobBoard } from '../jobs/job-board';
import type { RunningPart } from '../jobs/running-part';
import { onceStoreIsBack } from '../store-patience';

export type RenderShelf = Pick<Store, 'addRender' | 'render' | 'countRenders'>;

const MOST_COPIED_BYTES_A_PART = 8 * 2 ** 20;

interface Copies {
  readonly byName: Map<string, StoredRender>;
  bytes: number;
}

/**
 * Keeps a copy of the renders of each part that began to compile here, so that its delayed renders go on while the
 * database is down. A part that came from another master, or that has outgrown its copy, waits for the database.
 */
export class LastingRenders implements RenderShelf {
  readonly #copies = new WeakMap<RunningPart, Copies>();

  constructor(
    private readonly store: RenderShelf,
    private readonly jobs: Pick<JobBoard, 'runningOn'>,
  ) {}

  async addRender(id: PartId, render: StoredRender): Promise<boolean> {
    const part = this.#partOf(id);
    const isFirstCompile = render.target === undefined;
    if (part && isFirstCompile && !this.#copies.has(part)) this.#copies.set(part, { byName: new Map(), bytes: 0 });
    const add = () => this.store.addRender(id, render);
    const isAdded = await this.#ask(id, add, ({ byName }) => {
      onceStoreIsBack(add).catch(() => undefined);
      return !byName.has(render.name);
    });
    const copies = part && this.#copies.get(part);
    if (!isAdded || !copies) return isAdded;
    if (copies.byName.has(render.name)) return false;
    copies.byName.set(render.name, render);
    if ((copies.bytes += render.sealed.length) > MOST_COPIED_BYTES_A_PART) this.#copies.delete(part);
    return true;
  }

  async render(id: PartId, name: string): Promise<Uint8Array | undefined> {
    const copy = this.#copiesOf(id)?.byName.get(name)?.sealed;
    return (
      copy ??
      this.#ask(
        id,
        () => this.store.render(id, name),
        () => undefined,
      )
    );
  }

  async countRenders(id: PartId, target: string): Promise<number> {
    const stored = await this.#ask(
      id,
      () => this.store.countRenders(id, target),
      () => 0,
    );
    const copied = [...(this.#copiesOf(id)?.byName.values() ?? [])].filter((render) => render.target === target);
    return Math.max(stored, copied.length);
  }

  async #ask<T>(id: PartId, ofStore: () => Promise<T>, without: (copies: Copies) => T): Promise<T> {
    try {
      return await ofStore();
    } catch (error) {
      if (!(error instanceof StoreAwayError)) throw error;
      const copies = this.#copiesOf(id);
      return copies ? without(copies) : onceStoreIsBack(ofStore, () => this.#partOf(id)?.channel?.isOpen === true);
    }
  }

  #copiesOf(id: PartId): Copies | undefined {
    const part = this.#partOf(id);
    return part && this.#copies.get(part);
  }

  #partOf({ jid, minion }: PartId): RunningPart | undefined {
    return this.jobs.runningOn(minion).get(jid);
  }
}
