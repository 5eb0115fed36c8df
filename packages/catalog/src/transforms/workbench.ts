import { delayedCallsOf, type DelayedCall, type Draft, type DraftState } from '@brine/core';
import { postOrder } from '../graph';
import { Entry } from './entry';
import { Forms } from './forms';
import { redirectRequisites } from './redirect';
import { covers } from './step';
import { writeOut } from './write-out';

/** One catalog while a stage of transforms works on it. The draft that it starts from is left as it is. */
export class Workbench {
  readonly forms = new Forms();
  /** Those of the draft, and those that were added in no other's place. */
  readonly #placed: Entry[];
  /** An entry's key is its index here. */
  readonly #byKey: Entry[] = [];
  readonly #types = new Map<string, Map<string, string>>();
  #calls: Set<string> | undefined;
  #inOrder: Entry[] | undefined;

  constructor(readonly draft: Draft) {
    this.#placed = draft.states.map((state) => this.#enter(state));
    this.writeOut();
  }

  /** Every state in order, the removed ones too. */
  get entries(): readonly Entry[] {
    if (this.#byKey.length === this.#placed.length) return this.#placed;
    const inPlaceOf = (entry: Entry): Entry[] => entry.heirs.filter(({ forebears }) => forebears[0] === entry);
    return (this.#inOrder ??= postOrder(this.#placed, { childrenOf: inPlaceOf }));
  }

  /** The types in this catalog that the declared `patterns` cover. */
  typesUnder(patterns: readonly string[]): Set<string> {
    const all = [...this.#types.values()].flatMap((each) => [...each.values()]);
    return new Set(all.filter((type) => covers(patterns, type)));
  }

  /** The states of these types. What an enclosing run has already run is not a transform's to see. */
  ofTypes(types: readonly string[]): Entry[] {
    const wanted = this.typesUnder(types);
    return wanted.size === 0 ? [] : this.entries.filter(({ type, state }) => wanted.has(type) && !state.isInherited);
  }

  find(key: string): Entry | undefined {
    const entry = this.#byKey[Number(key)];
    return entry?.key === key ? entry : undefined;
  }

  /** Whether the compiler has numbered this entry of a `delayed_render`, and so can answer it. */
  hasCall(call: DelayedCall): boolean {
    this.#calls ??= new Set(this.draft.states.flatMap(delayedCallsOf).map((each) => JSON.stringify(each)));
    return this.#calls.has(JSON.stringify(call));
  }

  add(state: DraftState, replaced: readonly Entry[]): void {
    const entry = this.#enter(state);
    entry.forebears = replaced;
    for (const each of replaced) each.heirs = [...each.heirs, entry];
    if (replaced.length === 0) this.#placed.push(entry);
    this.#inOrder = undefined;
  }

  writeOut(): void {
    writeOut(this.entries, this.draft.includes);
  }

  /** Carries out the removals. */
  finish(): Draft {
    redirectRequisites(this.entries, this.draft.includes);
    const states = this.entries.filter(({ removedBy }) => removedBy === undefined).map(({ state }) => state);
    return { ...this.draft, states: states.sort((left, right) => left.order - right.order) };
  }

  /** States of one type share one text, which is then quick to look up. */
  #typeOf({ module, fun }: DraftState): string {
    let ofModule = this.#types.get(module);
    if (!ofModule) this.#types.set(module, (ofModule = new Map<string, string>()));
    let type = ofModule.get(fun);
    if (type === undefined) ofModule.set(fun, (type = `${module}.${fun}`));
    return type;
  }

  #enter(state: DraftState): Entry {
    const entry = new Entry(String(this.#byKey.length), this.#typeOf(state), state);
    this.#byKey.push(entry);
    return entry;
  }
}
