import { CallRecord, deepCopy, SLOW_GRAINS, slowGrainsOf, watchingSlow } from '@brine/core';
import type { Dict, FunctionCaller, GrainLookUp, MinionFacts, Replay } from '@brine/core';
import type { Rehearsal } from './rehearsal';
import type { Trees } from './roots/trees';
import type { SecretsLink } from './secrets/compile-secrets';
import type { MineReader } from '@brine/target';

export interface CompileFacts extends MinionFacts {
  readonly mine?: MineReader | undefined;
  /** Without this, the values that stand in for slow grains are used as they are. */
  readonly lookUp?: GrainLookUp;
  readonly secrets?: SecretsLink;
  /** Where git is in use, what the compile reads in place of the folders alone. */
  readonly trees?: Trees | undefined;
  readonly rehearsal?: Rehearsal;
}

/** No `BrineError`, so that nothing takes it for a fault in the tree. */
export class GrainWanted extends Error {}

/** Stops one attempt at a compile as soon as it reads a grain that the minion has not yet looked up. */
export class GrainGuard {
  wanted: readonly string[] | undefined;
  readonly slow: readonly string[];

  constructor(
    readonly facts: CompileFacts,
    private readonly replay: Replay,
  ) {
    this.slow = facts.lookUp ? slowGrainsOf(facts) : [];
  }

  watch(grains: Dict): Dict {
    return watchingSlow(grains, this.slow, (names) => {
      this.wanted ??= names;
      this.throwIfStopped();
    });
  }

  /** A host that answers again what earlier attempts asked, without being called twice. */
  host(live: FunctionCaller): FunctionCaller {
    return {
      has: (fun) => live.has(fun),
      names: () => live.names(),
      call: (call) => {
        this.throwIfStopped();
        // A template may change its answer in place.
        return this.replay(call, async () => live.call(call)).then((answer) => deepCopy(answer));
      },
    };
  }

  throwIfStopped(): void {
    if (this.wanted) throw new GrainWanted('this attempt needs a grain that has not been looked up');
  }
}

/**
 * A template reads a grain without waiting, so a slow one cannot be fetched in mid-render. The compile stops there
 * instead, and starts again once the minion has looked the grain up.
 */
export async function withSlowGrains<T>(given: CompileFacts, attempt: (guard: GrainGuard) => Promise<T>): Promise<T> {
  const record = new CallRecord();
  for (let facts = given; ;) {
    const guard = new GrainGuard(facts, record.replay());
    const outcome = attempt(guard);
    await Promise.allSettled([outcome]);
    const { wanted, slow } = guard;
    if (!wanted || !facts.lookUp) return outcome;

    const found = await facts.lookUp(wanted);
    const left = slow.filter((name) => !wanted.includes(name) && !found.has(name));
    const learnt = [...found].filter(([name]) => slow.some((each) => each === name));
    facts = {
      ...facts,
      grains: new Map([...facts.grains, ...learnt]),
      opts: new Map(facts.opts).set(SLOW_GRAINS, left),
    };
  }
}
