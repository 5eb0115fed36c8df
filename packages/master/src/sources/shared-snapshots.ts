import type { GitRemotes } from '@brine/compiler';
import { BrineError } from '@brine/core';
import type { SharedStore } from '@brine/store';

const PREFIX = 'snapshot/';
const MOST_NOTED = 1000;
/** A note that another master has cleared away is written again after this. */
const NOTED_FOR_MS = 60_000;

/** Lets any master serve a job from the commits that it began with, by noting each snapshot's list of them in the store. */
export class SharedSnapshots {
  readonly #obtaining = new Map<string, Promise<void>>();
  #noted = { id: '', at: 0 };

  constructor(
    private readonly store: SharedStore,
    private readonly remotes: GitRemotes,
    private readonly inUse: () => Promise<ReadonlySet<string | undefined>>,
  ) {}

  /** Must resolve before another master hears of a job that names this snapshot. */
  async share(id: string): Promise<void> {
    const { store, remotes } = this;
    if (this.#noted.id === id && performance.now() - this.#noted.at < NOTED_FOR_MS) return;
    const isNew = await store.replaceNote(PREFIX + id, 0, Buffer.from(remotes.listOf(id)));
    this.#noted = { id, at: performance.now() };
    const names = isNew ? await store.noteNames(PREFIX) : [];
    if (names.length <= MOST_NOTED) return;
    const needed = await this.inUse();
    const isNeeded = (each: string): boolean => needed.has(each) || remotes.has(each);
    await store.removeNotes(names.filter((name) => !isNeeded(name.slice(PREFIX.length))));
  }

  /** Resolves when this master can serve the snapshot. Only for one that it has never seen does that take a fetch. */
  async obtain(id: string): Promise<void> {
    if (this.remotes.has(id)) return;
    const obtaining = this.#obtaining.get(id) ?? this.#fetch(id).finally(() => this.#obtaining.delete(id));
    this.#obtaining.set(id, obtaining);
    await obtaining;
  }

  async #fetch(id: string): Promise<void> {
    const note = await this.store.note(PREFIX + id);
    if (!note) throw new BrineError('the git commits that this job began with on another master are not known here');
    await this.remotes.obtain(new TextDecoder().decode(note.bytes));
  }
}
