import { decodeDiary, encodeDiary, type JobRecord } from '@brine/schedule';
import type { SharedStore } from '@brine/store';
import { startSchedule, type MasterSchedule } from '../launch/master-schedule';
import type { MasterParts } from '../runners/context';
import type { Membership } from './membership';

const NOTE = 'schedule';

/**
 * Runs the master's schedule on the eldest master, with its diary in the store. A job runs only once the diary says so,
 * and a diary is written only over the version that it was read at, so a master that has been succeeded runs nothing.
 */
export class SharedSchedule {
  #running: MasterSchedule | undefined;
  #isFirstLook = true;
  #isClosed = false;

  constructor(
    private readonly store: SharedStore,
    private readonly membership: Membership,
    private readonly parts: MasterParts,
  ) {}

  async keepUp(): Promise<void> {
    // To take over from another master is not to start.
    const isStart = this.#isFirstLook;
    this.#isFirstLook = false;
    if (!this.membership.isEldest) this.#stop();
    else if (!this.#running) await this.#start(isStart);
  }

  close(): void {
    this.#isClosed = true;
    this.#stop();
  }

  async #start(isStart: boolean): Promise<void> {
    const { store } = this;
    const note = await store.note(NOTE);
    if (this.#isClosed) return;
    let version = note?.version ?? 0;
    let isWritten = Promise.resolve(true);
    const write = (records: readonly JobRecord[]): void => {
      const bytes = encodeDiary(records);
      isWritten = isWritten
        .then((wasWritten) => wasWritten && store.replaceNote(NOTE, version++, bytes))
        .catch(() => false);
      void isWritten.then((holds) => !holds && this.#running === running && this.#stop());
    };
    const diary = { read: () => (note ? decodeDiary(note.bytes) : []), write };
    const running = startSchedule(this.parts, { diary, isStart, mayRun: () => isWritten });
    this.#running = running;
  }

  #stop(): void {
    this.#running?.close();
    this.#running = undefined;
  }
}
