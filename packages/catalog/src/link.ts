import { BrineError, REQUISITE_KINDS } from '@brine/core';
import type { CatalogState, Listener, Reference, RequisiteKind } from '@brine/core';
import type { Finder } from './finder';
import { itemAt } from './graph';
import { addTo, type Groups } from './groups';
import { REVERSED_FORMS, type Target, type WrittenState } from './written';

/** States that point at each other, not yet in running order. */
export interface Graph {
  readonly states: readonly CatalogState[];
  readonly groups: Groups;
  readonly listeners: readonly Listener[];
}

/** Says whether a target names something that was left out of the run on purpose. */
export type IsExcluded = (target: Target) => boolean;

interface Node extends WrittenState {
  readonly index: number;
  readonly requisites: Map<RequisiteKind, Reference[]>;
  readonly unmatched: string[];
  readonly unheard: string[];
}

/** Turns the targets as written into references, and hands each `_in` form to the states that it names. */
export function linkStates(written: readonly WrittenState[], finder: Finder, isExcluded: IsExcluded): Graph {
  return new Linker(written, finder, isExcluded).link();
}

class Linker {
  readonly #nodes: readonly Node[];
  readonly #finder: Finder;
  readonly #isExcluded: IsExcluded;
  readonly #listeners: Listener[] = [];
  /** For each kind of requisite that is still to be handed over: who gets it, and on whom. */
  readonly #owed = new Map<RequisiteKind, Map<Reference, Reference[]>>();

  constructor(written: readonly WrittenState[], finder: Finder, isExcluded: IsExcluded) {
    this.#nodes = written.map(({ state, targets, warnings }, index) => {
      return { state, targets, warnings, index, requisites: new Map(), unmatched: [], unheard: [] };
    });
    this.#finder = finder;
    this.#isExcluded = isExcluded;
  }

  link(): Graph {
    for (const node of this.#nodes) {
      for (const [form, targets] of node.targets) for (const target of targets) this.#linkOne(node, form, target);
    }
    for (const [kind, owed] of this.#owed) this.#handOver(kind, owed);
    return { states: this.#nodes.map(finished), groups: this.#finder.groups, listeners: this.#listeners };
  }

  #linkOne(node: Node, form: string, target: Target): void {
    const kind = REQUISITE_KINDS.find((each) => each === form);
    const reversed = REVERSED_FORMS.get(form);
    if (kind) this.#linkPlain(node, kind, target);
    else if (reversed) this.#linkReversed(node, form, reversed, target);
    else if (form === 'listen' || form === 'listen_in') this.#linkListener(node, form, target);
  }

  #linkPlain(node: Node, kind: RequisiteKind, target: Target): void {
    const found = this.#finder.find(target, node.state);
    if (found === undefined) node.unmatched.push(this.#finder.describeMiss(kind, target));
    else {
      addTo(node.requisites, kind, found);
      if (kind === 'prereq') this.#owe('prerequired', found, node.index);
    }
  }

  #linkReversed(node: Node, form: string, kind: RequisiteKind, target: Target): void {
    const found = this.#finder.findNarrowly(target);
    if (found !== undefined) {
      this.#owe(kind, found, node.index);
      if (kind === 'prereq') addTo(node.requisites, 'prerequired', found);
    } else if (!this.#isExcluded(target)) {
      const message = this.#finder.describeMiss(form, target);
      // Salt passes over a bare ID or an SLS that is not in the run, and trees count on it for optional parts.
      if (target.module === undefined || target.module === 'sls') node.warnings.push(message);
      else throw new BrineError(`in '${node.state.id}', ${message}`, { place: node.state.place });
    }
  }

  #linkListener(node: Node, form: 'listen' | 'listen_in', target: Target): void {
    const found = this.#finder.find(target, node.state);
    if (found === undefined) {
      (target.module === undefined ? node.warnings : node.unheard).push(this.#finder.describeMiss(form, target));
    } else if (form === 'listen') this.#listeners.push({ reacting: node.index, changing: found });
    else this.#listeners.push({ reacting: found, changing: node.index });
  }

  #owe(kind: RequisiteKind, receivers: Reference, source: number): void {
    const owed = this.#owed.get(kind) ?? new Map<Reference, Reference[]>();
    this.#owed.set(kind, owed);
    addTo(owed, receivers, source);
  }

  /** All who name one target become one group, so a thousand states naming a thousand cost two thousand entries. */
  #handOver(kind: RequisiteKind, owed: ReadonlyMap<Reference, Reference[]>): void {
    const { groups } = this.#finder;
    const received = new Map<number, Reference[]>();
    for (const [receivers, sources] of owed) {
      const group = groups.listing(this.#finder.inRenderingOrder(sources));
      for (const index of this.#finder.statesIn(receivers)) addTo(received, index, group);
    }
    for (const [index, sources] of received)
      addTo(itemAt(this.#nodes, index).requisites, kind, groups.listing(sources));
  }
}

function finished({ state, requisites, unmatched, unheard, warnings }: Node): CatalogState {
  return {
    // A state that is bound to fail pulls nothing forward.
    ...(unmatched.length > 0 ? { unmatched } : requisites.size > 0 && { requisites }),
    ...(unheard.length > 0 && { unheard }),
    ...(warnings.length > 0 && { warnings }),
    ...state,
  };
}
