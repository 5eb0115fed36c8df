import { MIB } from '@brine/transport';
import type { RunningPart } from './running-part';

/** For the arguments of its own jobs and the results so far. It is well under the size of one message. */
const MOST_HELD_BYTES_A_MINION = 32 * MIB;

/** The parts that have not ended, by minion and job. */
export class RunningParts {
  readonly #byMinion = new Map<string, Map<string, RunningPart>>();

  all(): RunningPart[] {
    return [...this.#byMinion.values()].flatMap((parts) => [...parts.values()]);
  }

  of(minion: string): ReadonlyMap<string, RunningPart> {
    return this.#byMinion.get(minion) ?? new Map();
  }

  /** How many more of the bytes that this minion sends may be held. */
  roomFor(minion: string): number {
    let room = MOST_HELD_BYTES_A_MINION;
    for (const { heldBytes } of this.of(minion).values()) room -= heldBytes;
    return room;
  }

  add(part: RunningPart): RunningPart {
    const parts = this.#byMinion.get(part.minion) ?? new Map<string, RunningPart>();
    this.#byMinion.set(part.minion, parts.set(part.job.jid, part));
    return part;
  }

  remove(minion: string, jid: string): RunningPart | undefined {
    const parts = this.#byMinion.get(minion);
    const part = parts?.get(jid);
    parts?.delete(jid);
    if (parts?.size === 0) this.#byMinion.delete(minion);
    return part;
  }
}
