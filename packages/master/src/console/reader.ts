import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Outcome, Tally } from '@brine/console';
import { encode, isDict, type Ending, type JobOutcome } from '@brine/core';
import { isOrchestration, newsOf } from '@brine/output';
import type { PartId } from '@brine/store';
import type { RunnerContext } from '../runners/context';
import type { Digest } from './digests';

const TURN_MS = 10;
/** About what a digest takes in memory beyond its text, and what an outcome takes alone. */
const [DIGEST_BYTES, OUTCOME_BYTES] = [400, 128];

/** Reads returns for one answer, and lets the master's other work have its turns meanwhile. */
export class Reader {
  #turnStart = performance.now();
  #reads = 0;

  constructor(private readonly context: Pick<RunnerContext, 'store' | 'digests'>) {}

  async pause(): Promise<void> {
    if (performance.now() - this.#turnStart < TURN_MS) return;
    await nextTurn();
    this.#turnStart = performance.now();
  }

  /** `outcome` is the one that the store listed for the part. */
  async digest(part: PartId, outcome: JobOutcome | undefined): Promise<Digest> {
    const { whole } = this.context.digests;
    if (outcome === undefined) return digestOf(part.minion, undefined);
    const known = whole.find(part);
    if (known) return known;
    const { digest, isFinal } = await this.#read(part);
    if (isFinal) whole.keep(part, digest, encode(digest).length + DIGEST_BYTES);
    return digest;
  }

  /** How a part that has returned went. Undefined once this answer has decoded `mostReads` returns. */
  async outcome(part: PartId, mostReads: number): Promise<Outcome | undefined> {
    const known = this.context.digests.outcomes.find(part);
    return known ?? (this.#reads < mostReads ? (await this.#read(part)).digest.outcome : undefined);
  }

  async digestsOf(jid: string): Promise<Digest[]> {
    const digests: Digest[] = [];
    for (const [minion, outcome] of await this.context.store.outcomes(jid)) {
      digests.push(await this.digest({ jid, minion }, outcome));
    }
    return digests;
  }

  async #read(part: PartId): Promise<{ digest: Digest; isFinal: boolean }> {
    const { store, digests } = this.context;
    this.#reads++;
    await this.pause();
    const ending = (await store.part(part))?.ending;
    const digest = digestOf(part.minion, ending);
    // Other outcomes may still be replaced.
    const isFinal = ending?.outcome === 'returned';
    if (isFinal) digests.outcomes.keep(part, digest.outcome, OUTCOME_BYTES);
    return { digest, isFinal };
  }
}

export function digestOf(minion: string, ending: Ending | undefined): Digest {
  return { ...newsOf(minion, ending && asStateRun(ending)), hasPlan: ending?.result?.plan !== undefined };
}

/** An orchestration's return has its run two levels down, under `data` and the master's id. */
export function asStateRun(ending: Ending): Ending {
  const { result } = ending;
  if (!result || !isDict(result.value) || !isOrchestration(result.value)) return ending;
  const data = result.value.get('data');
  const [value = null] = isDict(data) ? data.values() : [];
  const reason = result.value.get('error');
  return {
    ...ending,
    reason: ending.reason ?? (typeof reason === 'string' ? reason : undefined),
    result: { ...result, value, outputter: 'highstate' },
  };
}

export function tallyOf(outcomes: readonly Outcome[]): Tally {
  const counts = new Map<Outcome, number>();
  for (const outcome of outcomes) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  return Array.from(counts, ([outcome, count]) => ({ outcome, count }));
}
