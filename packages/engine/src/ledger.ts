import { membersOf, postOrder } from '@brine/catalog';
import type { Catalog, Reference } from '@brine/core';
import type { Ending } from './ending';

/** What requisites need to know of a set of states. Each flag says that it holds for at least one of them. */
export interface Tally {
  /** The first few states that failed, or would. */
  readonly failed: readonly number[];
  readonly succeeded: boolean;
  /** A dry run cannot tell whether it would succeed. */
  readonly isInDoubt: boolean;
  /** It was not passed over by `onchanges` or `onfail`, and did not fail. */
  readonly ranWell: boolean;
  /** It changed, or a dry run cannot tell whether it would. */
  readonly changed: boolean;
  readonly changedWell: boolean;
  /** A dry run cannot tell whether it would change. */
  readonly mayChange: boolean;
}

const MOST_FAILURES_NAMED = 10;

const NOTHING: Tally = {
  failed: [],
  succeeded: false,
  isInDoubt: false,
  ranWell: false,
  changed: false,
  changedWell: false,
  mayChange: false,
};

/** How states ended, summed up once for each group. */
export class Ledger {
  readonly #groups: Catalog['groups'];
  readonly #tallies = new Map<Reference, Tally>();

  constructor(groups: Catalog['groups']) {
    this.#groups = groups;
  }

  record(state: number, { succeeds, changes, heldBy }: Ending): void {
    const mayChange = succeeds === null && changes.size === 0;
    this.#tallies.set(state, {
      failed: succeeds === false ? [state] : NOTHING.failed,
      succeeded: succeeds === true,
      isInDoubt: succeeds === null,
      ranWell: succeeds !== false && heldBy !== 'trigger',
      changed: changes.size > 0 || mayChange,
      changedWell: succeeds !== false && changes.size > 0,
      mayChange,
    });
  }

  has(reference: Reference): boolean {
    return this.#tallies.has(reference);
  }

  /** The states among `references` that have not ended. */
  outstanding(references: readonly Reference[]): number[] {
    return this.#untallied(references).filter((reference) => reference >= 0);
  }

  /** A group is summed up only once, so ask when its states have ended, or never will. */
  tally(references: readonly Reference[]): Tally {
    return references.reduce<Tally>((sum, reference) => added(sum, this.#tallyOf(reference)), NOTHING);
  }

  #tallyOf(reference: Reference): Tally {
    if (!this.has(reference)) {
      for (const each of this.#untallied([reference]))
        this.#tallies.set(each, this.tally(membersOf(this.#groups, each)));
    }
    return this.#tallies.get(reference) ?? NOTHING;
  }

  #untallied(references: readonly Reference[]): Reference[] {
    return postOrder(references, {
      childrenOf: (reference) => membersOf(this.#groups, reference),
      isDone: (reference) => this.has(reference),
    });
  }
}

function added(sum: Tally, next: Tally): Tally {
  if (sum === NOTHING) return next;
  return {
    failed: next.failed.length > 0 ? firstFailures(sum, next) : sum.failed,
    succeeded: sum.succeeded || next.succeeded,
    isInDoubt: sum.isInDoubt || next.isInDoubt,
    ranWell: sum.ranWell || next.ranWell,
    changed: sum.changed || next.changed,
    changedWell: sum.changedWell || next.changedWell,
    mayChange: sum.mayChange || next.mayChange,
  };
}

function firstFailures(sum: Tally, next: Tally): number[] {
  return [...new Set([...sum.failed, ...next.failed])].slice(0, MOST_FAILURES_NAMED);
}
