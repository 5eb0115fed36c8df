import { describeState, itemAt, postOrder, statesIn } from '@brine/catalog';
import type { Catalog, CatalogState, RequisiteKind } from '@brine/core';
import { notRun, type Ending } from './ending';
import { Ledger, type Tally } from './ledger';
import { CLEARED, judge, type Clearance } from './verdict';

/** The requisites of one catalog, read against what has happened so far. */
export class Requisites {
  readonly endings: Ledger;
  /** What each target of a `prereq` said it would do. */
  readonly probes: Ledger;
  readonly #catalog: Catalog;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.endings = new Ledger(catalog.groups);
    this.probes = new Ledger(catalog.groups);
  }

  judge({ unmatched, requisites }: CatalogState, ignoring?: RequisiteKind): Clearance | Ending {
    if (unmatched) return notRun('failure', unmatched.map((message) => `its ${message}`).join('\n'));
    if (!requisites) return CLEARED;
    const tallies = new Map<RequisiteKind, Tally>();
    for (const [kind, targets] of requisites) {
      if (kind !== ignoring) tallies.set(kind, (kind === 'prereq' ? this.probes : this.endings).tally(targets));
    }
    return judge(tallies, (index) => describeState(itemAt(this.#catalog.states, index)));
  }

  /** A probe comes before the states that are waiting for its answer. */
  judgeForProbe(state: CatalogState): Clearance | Ending {
    return this.judge(state, 'prerequired');
  }

  unfinishedTargets({ requisites }: CatalogState): number[] {
    return this.endings.outstanding(
      [...(requisites ?? [])].flatMap(([kind, targets]) => (kind === 'prereq' ? [] : targets)),
    );
  }

  /** The states to probe for a `prereq`, each after the targets of its own `prereq`. */
  unprobedTargets(asking: CatalogState): number[] {
    const targetsOf = ({ requisites }: CatalogState): number[] =>
      this.probes.outstanding(requisites?.get('prereq') ?? []);
    return postOrder(targetsOf(asking), { childrenOf: (index) => targetsOf(itemAt(this.#catalog.states, index)) });
  }

  /** The states that listen to one that changed, each once. */
  triggeredListeners(): number[] {
    const { groups, listeners } = this.#catalog;
    const triggered = listeners.filter(({ changing }) => this.endings.tally([changing]).changed);
    return statesIn(
      groups,
      triggered.map(({ reacting }) => reacting),
    );
  }
}
