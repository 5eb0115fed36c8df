import type { RunningPart } from './running-part';

/** The parts that have not ended, by minion and job. */
export class RunningParts {
  readonly #byMinion = new Map<string, Map<string, RunningPart>>();

  all(): RunningPart[] {
    return [...this.#byMinion.values()].flatMap((parts) => [...parts.values()]);
  }

  of(minion: string): ReadonlyMap<string, RunningPart> {
    return this.#byMinion.get(minion) ?? new Map();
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
