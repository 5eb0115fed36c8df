import { didYouMean, nearest, str, type DeclaredState, type Reference } from '@brine/core';
import { itemAt, statesIn } from './graph';
import { Groups } from './groups';
import { NameIndex } from './name-index';
import { SlsFiles, type Includes } from './sls-files';
import { describeTarget, type Target } from './written';

// Each suggestion compares with every name in the run.
const MOST_SUGGESTIONS = 50;

/** Finds the states that targets name. Each distinct target is looked up once. */
export class Finder {
  readonly groups = new Groups();
  readonly #states: readonly DeclaredState[];
  readonly #includes: Includes;
  readonly #indexes = new Map<string | undefined, NameIndex<number>>();
  readonly #found = new Map<string, Reference | undefined>();
  readonly #suggestions = new Map<string, string>();
  #slsFiles: SlsFiles | undefined;
  #fileRanks: Map<string, number> | undefined;

  constructor(states: readonly DeclaredState[], includes: Includes) {
    this.#states = states;
    this.#includes = includes;
  }

  /** The target of a plain requisite: every state whose ID or name matches. */
  find(target: Target, { sls }: DeclaredState): Reference | undefined {
    // Two files often include each other, and a state cannot mean itself among those that it waits for.
    if (target.module === 'sls' && this.#files().hasBroughtIn(target.pattern, sls)) return this.findNarrowly(target);
    return this.#remember('plain', target, ({ module, pattern }) =>
      module === 'sls' ? this.#files().withIncludes(pattern) : this.#group(this.#index(module).matching(pattern)),
    );
  }

  /** The target of an `_in` form or `use`. Salt reads these more narrowly: an ID wins over a name, and means one module. */
  findNarrowly(target: Target): Reference | undefined {
    return this.#remember('narrow', target, ({ module, pattern }) => {
      if (module === 'sls') return this.#files().ownStates(pattern);
      const index = this.#index(module);
      const exact = index.exactly(pattern);
      const byId = exact.filter((each) => this.#state(each).id === pattern);
      const [first] = byId;
      if (first === undefined) return this.#group(exact.length > 0 ? exact : index.matching(pattern));
      return this.#group(byId.filter((each) => this.#state(each).module === this.#state(first).module));
    });
  }

  statesIn(reference: Reference): number[] {
    return statesIn(this.groups.all, [reference]);
  }

  /** Salt collects `_in` forms file by file, each file before those that it includes. */
  inRenderingOrder(states: readonly number[]): number[] {
    const ranks = (this.#fileRanks ??= new Map([...this.#includes.keys()].map((file, rank) => [file, rank])));
    const rankOf = (index: number): number => ranks.get(this.#state(index).sls) ?? 0;
    return states.toSorted((a, b) => rankOf(a) - rankOf(b));
  }

  describeMiss(form: string, target: Target): string {
    const written = describeTarget(target);
    if (!this.#suggestions.has(written) && this.#suggestions.size < MOST_SUGGESTIONS) {
      this.#suggestions.set(written, this.#suggest(target));
    }
    const missing = target.module === 'sls' ? 'SLS' : 'state';
    return `${form} names '${written}', which matches no ${missing} in this run${this.#suggestions.get(written) ?? ''}`;
  }

  #suggest({ module, pattern }: Target): string {
    if (module === 'sls') return didYouMean(pattern, this.#files().names());
    const everywhere = this.#index(undefined);
    const name = everywhere.exactly(pattern).length > 0 ? pattern : nearest(pattern, this.#index(module).names());
    if (name === undefined) return '';
    const [owner] = (name === pattern ? everywhere : this.#index(module)).exactly(name);
    if (owner === undefined) return '';
    return `; did you mean '${this.#state(owner).module}: ${name}'?`;
  }

  #remember(way: string, target: Target, lookUp: (target: Target) => Reference | undefined): Reference | undefined {
    const key = `${way}\0${target.module ?? ''}\0${target.pattern}`;
    if (!this.#found.has(key)) this.#found.set(key, lookUp(target));
    return this.#found.get(key);
  }

  /** The IDs and names of one module's states, or of all. */
  #index(module: string | undefined): NameIndex<number> {
    const known = this.#indexes.get(module);
    if (known) return known;
    const entries: [string, number][] = [];
    this.#states.forEach((state, position) => {
      if (module !== undefined && state.module !== module) return;
      entries.push([state.id, position]);
      if (state.name !== state.id) entries.push([str(state.name), position]);
    });
    const index = new NameIndex(entries);
    this.#indexes.set(module, index);
    return index;
  }

  #files(): SlsFiles {
    return (this.#slsFiles ??= new SlsFiles(this.#states, this.#includes, this.groups));
  }

  #group(states: readonly number[]): Reference | undefined {
    return states.length === 0 ? undefined : this.groups.of([...new Set(states)]);
  }

  #state(index: number): DeclaredState {
    return itemAt(this.#states, index);
  }
}
