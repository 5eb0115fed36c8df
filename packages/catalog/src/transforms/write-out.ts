import type { DeclaredState, Dict, Reference, Value } from '@brine/core';
import { Finder } from '../finder';
import { itemAt } from '../graph';
import { addTo } from '../groups';
import type { Includes } from '../sls-files';
import { shareArguments } from '../use';
import { isRequisiteForm, readRequisites, REVERSED_FORMS, type Target, type WrittenState } from '../written';
import type { Entry } from './entry';
import { entriesOf, entryFor, targetFor } from './requisite-lists';

const GIVEN_BY = new Map<string, string>([...REVERSED_FORMS, ['listen_in', 'listen']]);
const INDIRECT_FORMS = new Set<Value>([...GIVEN_BY.keys(), 'use', 'use_in']);

/**
 * Writes `use` out as arguments, and each `_in` form as a requisite of the states that it names, so that a transform
 * sees all of a state in that state. What names nothing stays as it is, since a transform may yet add that.
 */
export function writeOut(entries: readonly Entry[], includes: Includes): void {
  if (!entries.some(({ state }) => hasIndirectForm(state.args))) return;
  const states = entries.map(({ state }) => state);
  const finder = new Finder(states, includes);
  const written = states.map(readRequisites);
  const shared = shareArguments(written, finder);
  const received = handOver(entries, written, finder);
  for (const [index, entry] of entries.entries()) {
    const [own, borrowing, given] = [itemAt(written, index), itemAt(shared, index), received.get(entry)];
    if (own === borrowing && !given && !hasIndirectForm(entry.state.args)) continue;
    const args: Dict = new Map([...entry.state.args, ...borrowing.state.args]);
    for (const form of entry.state.args.keys()) if (INDIRECT_FORMS.has(form)) args.delete(form);
    for (const [form, targets] of own.targets) {
      const left = INDIRECT_FORMS.has(form)
        ? targets.filter((each) => lookUp(finder, form, each, own.state) === undefined)
        : [];
      if (left.length > 0) args.set(form, left.map(entryFor));
    }
    for (const [form, sources] of given ?? [])
      args.set(form, [...entriesOf(args.get(form)), ...new Set(sources.flat())]);
    entry.edit().args = args;
  }
}

export function namesRequisite(argumentNames: Iterable<Value>): boolean {
  for (const name of argumentNames) if (isRequisiteForm(name)) return true;
  return false;
}

/** What a target stands for, read as its form reads it. */
export function lookUp(finder: Finder, form: string, target: Target, holder: DeclaredState): Reference | undefined {
  return INDIRECT_FORMS.has(form) && form !== 'listen_in' ? finder.findNarrowly(target) : finder.find(target, holder);
}

function hasIndirectForm(args: Dict): boolean {
  for (const name of args.keys()) if (INDIRECT_FORMS.has(name)) return true;
  return false;
}

/** For each state that is named, the requisite entries that it gets, in the order in which a catalog would hold them. */
function handOver(entries: readonly Entry[], written: readonly WrittenState[], finder: Finder) {
  const received = new Map<Entry, Map<string, Value[][]>>();
  for (const [form, kind] of GIVEN_BY) {
    const sourcesOf = new Map<Reference, number[]>();
    for (const [index, { state, targets }] of written.entries()) {
      for (const found of targets.get(form)?.flatMap((each) => lookUp(finder, form, each, state) ?? []) ?? []) {
        addTo(sourcesOf, found, index);
      }
    }
    for (const [receivers, sources] of sourcesOf) {
      const given = finder
        .inRenderingOrder(sources)
        .map((at) => entryFor(targetFor(itemAt(entries, at).state, finder)));
      const named = finder.statesIn(receivers).map((index) => itemAt(entries, index));
      for (const receiver of new Set(named.flatMap((each) => [each, ...each.successors()]))) {
        const lists = received.get(receiver) ?? new Map<string, Value[][]>();
        received.set(receiver, lists);
        addTo(lists, kind, given);
      }
    }
  }
  return received;
}
