import type { Ending, JobOutcome } from '@brine/core';
import type { Job, SharedStore } from '@brine/store';
import type { Progress } from '@brine/transport';
import type { RunningPart } from '../jobs/running-part';
import { oneAtATime } from './one-at-a-time';

const PRUNED: Ending = { outcome: 'lost', reason: 'its job was pruned before its ending was read' };

interface Followed {
  readonly job: Job;
  readonly since: number;
  readonly parts: Map<string, RunningPart>;
  /** The minions whose ending is said to be in the store. */
  readonly due: Set<string>;
  /** Those whose ending was there at the last look, although nobody has said so. */
  unannounced: string[];
  readonly read: () => Promise<void>;
}

/** The parts that someone on this master waits for, and that another holds. Their endings are read from the store. */
export class FollowedParts {
  readonly #byJid = new Map<string, Followed>();

  constructor(private readonly store: SharedStore) {}

  add(part: RunningPart): void {
    const { job, minion } = part;
    const followed: Followed = this.#byJid.get(job.jid) ?? {
      job,
      since: performance.now(),
      parts: new Map(),
      due: new Set(),
      unannounced: [],
      read: oneAtATime(() => this.#readDue(followed)),
    };
    this.#byJid.set(job.jid, followed);
    followed.parts.set(minion, part);
  }

  hearProgress(jid: string, progress: Progress): void {
    this.#byJid.get(jid)?.parts.get(progress.minion)?.passOn(progress);
  }

  /** `unstored` is an ending that the store does not have. */
  hearEnding(jid: string, minion: string, unstored?: Ending): void {
    const followed = this.#byJid.get(jid);
    if (!followed?.parts.has(minion)) return;
    if (unstored) this.#tell(followed, minion, unstored, false);
    // What cannot be read now is found by a later look.
    else if (followed.due.add(minion).size === 1) followed.read().catch(() => undefined);
  }

  /** Finds the endings that no message told of. It leaves each for one look, since its message may be on the way. */
  async keepUp(): Promise<void> {
    for (const followed of [...this.#byJid.values()]) {
      const { job, parts, unannounced, due } = followed;
      for (const minion of unannounced) if (parts.has(minion)) due.add(minion);
      await followed.read();
      if (parts.size === 0) continue;
      const outcomes = await this.store.outcomes(job.jid);
      if (outcomes.size === 0) for (const minion of parts.keys()) this.#tell(followed, minion, PRUNED, false);
      followed.unannounced = [...parts.keys()].filter((minion) => hasEnded(followed, outcomes.get(minion)));
    }
  }

  async #readDue(followed: Followed): Promise<void> {
    let unread = [...followed.due];
    followed.due.clear();
    while (unread.length > 0) {
      const ended = await this.store.endedParts(followed.job.jid, unread);
      if (ended.length === 0) return;
      for (const { minion, ending } of ended) if (ending) this.#tell(followed, minion, ending, true);
      unread = unread.filter((minion) => followed.parts.has(minion));
    }
  }

  #tell(followed: Followed, minion: string, ending: Ending, isStored: boolean): void {
    const part = followed.parts.get(minion);
    if (!part) return;
    followed.parts.delete(minion);
    if (followed.parts.size === 0) this.#byJid.delete(followed.job.jid);
    part.tell(ending, isStored);
  }
}

/** The part of a job that waits is stored as not connected until its minion takes it, which it has some time to do. */
function hasEnded({ job, since }: Followed, outcome: JobOutcome | undefined): boolean {
  if (job.waitsUntil === undefined || outcome !== 'not connected') return outcome !== undefined;
  return performance.now() - since > (job.patienceMs ?? 0);
}
