import { describeError, type Ending } from '@brine/core';
import type { OpenPart } from '@brine/store';
import type { Channel } from '@brine/transport';
import type { Session } from '../fleet/session';
import type { Endings } from './endings';
import type { BoardParts } from './job-board';
import type { PartWatch } from './part-watch';
import type { RunningParts } from './running-parts';

/** Squares the store with the jobs that a daemon says it holds, before that daemon is offered any more. */
export class Reconciler {
  constructor(
    private readonly parts: Pick<BoardParts, 'store' | 'shared' | 'log'>,
    private readonly running: RunningParts,
    private readonly endings: Endings,
    private readonly watch: PartWatch,
  ) {}

  async reconcile(daemon: Session, held: ReadonlySet<string>): Promise<void> {
    const { id, channel } = daemon;
    const { store, shared, log } = this.parts;
    const open = (await (shared?.claim(daemon) ?? store.openParts(id))).filter(({ origin }) => origin !== 'caller');
    const settled = open.map((part) =>
      held.has(part.jid) ? this.#markRunning(part, channel) : this.#endForgotten(part),
    );
    // With a full disk the minion still joins, and what could not be stored is settled when it next does.
    await Promise.all(settled).catch((error: unknown) => {
      // A shared store is not full but away, and the minion tries again.
      if (shared) throw error;
      log.error(`cannot store which jobs ${id} holds: ${describeError(error)}`);
    });
  }

  /** The minion has shown that it holds the job, perhaps after the job was given up for lost. */
  async #markRunning({ jid, minion }: OpenPart, channel: Channel): Promise<void> {
    const { store } = this.parts;
    let part = this.running.of(minion).get(jid);
    if (!part) {
      const job = await store.job(jid);
      // Nothing is awaited between this write and the tracking, or an ending could slip in and leave the part behind.
      if (!job || !(await store.declarePart(jid, { minion, ending: undefined }))) return;
      part = this.watch.track(job, minion);
    }
    part.stopWaiting();
    this.watch.expectOver(channel, part);
  }

  /** A minion writes a job down before it runs it, so one that it does not hold never ran, unless its disk was wiped. */
  async #endForgotten({ jid, minion, isLost }: OpenPart): Promise<void> {
    const { store } = this.parts;
    const part = this.running.of(minion).get(jid);
    const result = part ? part.partialResult() : (await store.part({ jid, minion }))?.ending?.result;
    const job = part?.job ?? (await store.job(jid));
    const mayHaveBegun = result !== undefined || isLost || part?.pid !== undefined || job?.waitsUntil !== undefined;
    const ending: Ending = mayHaveBegun
      ? { outcome: 'interrupted', reason: 'it may have begun the job, and came back with no record of it', result }
      : { outcome: 'not connected', reason: 'it came back with no record of the job, which will not run' };
    await this.endings.recordOwn(minion, jid, ending);
  }
}
