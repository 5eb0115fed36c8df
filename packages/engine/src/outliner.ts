import type { Catalog, DeclaredState, Outline, Reference, Touches } from '@brine/core';
import { keyOf } from './result';

type LinkKind = Parameters<Outline['links']['get']>[0];
type Translate = (reference: Reference) => Reference | undefined;

/** The run number of each state of a catalog that had a turn, by its index. */
export interface Turns {
  readonly own: (number | undefined)[];
  /** Those of the listeners' reactions. */
  readonly reactions: (number | undefined)[];
}

/** Takes down the outline of a run as it goes. States that never had a turn are left out, as in the return. */
export class Outliner {
  readonly #states: DeclaredState[] = [];
  readonly #links: Outline['links'] = new Map();
  readonly #groups: Reference[][] = [];
  /** It is filled only when a delayed catalog has inherited states. */
  readonly #numbersByKey = new Map<string, number>();
  #keyed = 0;

  /** Hears of each state in the order of their run numbers. */
  note(state: DeclaredState): void {
    this.#states.push(state);
  }

  /** Hears of each catalog when its run has ended. */
  link(catalog: Catalog, { own, reactions }: Turns): void {
    const numbered = this.#translator(catalog, (index) => own[index] ?? this.#inherited(catalog.states[index]));
    catalog.states.forEach(({ requisites }, index) =>
      requisites?.forEach((targets, kind) => {
        for (const target of targets) this.#add(kind, numbered(target), own[index]);
      }),
    );
    if (reactions.length === 0) return;
    const reacted = this.#translator(catalog, (index) => reactions[index]);
    for (const { changing, reacting } of catalog.listeners) this.#add('listen', numbered(changing), reacted(reacting));
  }

  /** `hide` takes the secrets out of a name. */
  finish(hide: (name: string) => string): Outline {
    const names = new Map<string, number>();
    const named = (name: string): number => numberIn(names, name);
    const histories = new Map<string, number>([['', 0]]);
    const distinctHistories: number[][][] = [[]];
    const historyOf = (touches: Touches): number => {
      const steps = Array.from(touches, ([transform, set]) => [transform, ...set].map(named));
      const number = numberIn(histories, steps.join(' '));
      distinctHistories[number] = steps;
      return number;
    };
    return {
      format: 1,
      files: this.#states.map(({ place }) => named(place.file)),
      lines: this.#states.map(({ place }) => place.line),
      histories: this.#states.map(({ touchedBy }) => (touchedBy ? historyOf(touchedBy) : 0)),
      distinctHistories,
      names: [...names.keys()].map((name) => hide(name)),
      links: this.#links,
      groups: this.#groups,
    };
  }

  #add(kind: LinkKind, needed: Reference | undefined, needing: Reference | undefined): void {
    if (needed === undefined || needing === undefined) return;
    if (!this.#links.get(kind)?.push(needed, needing)) this.#links.set(kind, [needed, needing]);
  }

  /** Groups stay groups, so one SLS that requires another costs the sum of their states and not the product. */
  #translator({ groups }: Catalog, numberOf: (index: number) => number | undefined): Translate {
    const translated: (Reference | undefined)[] = [];
    const translate: Translate = (reference) => (reference < 0 ? translated[~reference] : numberOf(reference));
    for (const group of groups) {
      const members = group.map(translate).filter((member) => member !== undefined);
      translated.push(members.length > 1 ? ~(this.#groups.push(members) - 1) : members[0]);
    }
    return translate;
  }

  #inherited(state: Catalog['states'][number] | undefined): number | undefined {
    if (!state?.isInherited) return undefined;
    for (const each of this.#states.slice(this.#keyed)) {
      if (!this.#numbersByKey.has(keyOf(each))) this.#numbersByKey.set(keyOf(each), this.#keyed);
      this.#keyed++;
    }
    return this.#numbersByKey.get(keyOf(state));
  }
}

function numberIn(numbers: Map<string, number>, key: string): number {
  return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
}
