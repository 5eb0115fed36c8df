import { BrineError, DELAYED_ARGUMENT, delayedCallsOf, isTruthy, lastToSet, MADE, str } from '@brine/core';
import type { DeclaredState, Draft } from '@brine/core';
import { Finder } from '../finder';
import { itemAt } from '../graph';
import { addTo } from '../groups';
import { describeState } from '../messages';
import { targetsOf, type Target } from '../written';
import type { Entry } from './entry';
import { faultOf } from './step';
import type { Workbench } from './workbench';
import { lookUp, namesRequisite } from './write-out';

/** Checks what a transform has just set in one state, as the compiler checks what a file says. */
export function checkArguments(state: DeclaredState, changed: readonly string[], bench: Workbench): void {
  if (changed.includes('name') || changed.includes('names')) {
    throw new BrineError('args cannot hold name or names, since a state has one name, beside its args');
  }
  if (namesRequisite(changed)) targetsOf(state);
  if (!changed.includes(DELAYED_ARGUMENT) && !changed.includes('parallel')) return;
  const calls = delayedCallsOf(state);
  if (calls.length > 0 && isTruthy(state.args.get('parallel') ?? false)) {
    throw new BrineError(`a state with a ${DELAYED_ARGUMENT} cannot be parallel`);
  }
  if (calls.some((call) => !call || !bench.hasCall(call))) {
    throw new BrineError(`an entry of ${DELAYED_ARGUMENT} can be kept, moved or dropped, but not made or changed`);
  }
}

/** Throws for what a stage has broken between states. A fault that `before` had too is left to fail as it would have. */
export function checkStage(before: Draft, after: Draft, entries: readonly Entry[]): void {
  const histories = new Set(after.states.map(({ touchedBy }) => touchedBy));
  const changed = [...histories].flatMap((touches) => [...(touches?.values() ?? [])].flat());
  const removed = entries.filter(({ removedBy }) => removedBy !== undefined);
  if (changed.includes(MADE)) {
    const added = new Set(after.states.filter((state) => lastToSet(state, [MADE])).map(({ id }) => id));
    checkIds(after.states.filter(({ id }) => added.has(id)));
  }
  if (removed.length > 0 || namesRequisite(changed)) checkRequisites(before, after, removed);
}

/** Only the states of one declaration, or those that one transform adds, share an ID, and then each has its own name. */
function checkIds(states: readonly DeclaredState[]): void {
  const holders = new Map<string, DeclaredState[]>();
  for (const state of states) addTo(holders, `${state.module}\0${state.id}`, state);
  for (const sharers of holders.values()) {
    const byName = new Map<string, DeclaredState>();
    for (const state of sharers) {
      const first = itemAt(sharers, 0);
      const isStranger = state.place.file !== first.place.file || state.place.line !== first.place.line;
      const rival = isStranger ? first : byName.get(str(state.name));
      const transform = rival && (lastToSet(state, [MADE]) ?? lastToSet(rival, [MADE]));
      if (rival && transform !== undefined) {
        throw faultOf(transform, `left two states with one ID: ${describeState(rival)} and ${describeState(state)}`);
      }
      byName.set(str(state.name), state);
    }
  }
}

function checkRequisites(before: Draft, after: Draft, removed: readonly Entry[]): void {
  const finder = new Finder(after.states, after.includes);
  const amongExcluded = new Finder(after.excluded, new Map());
  const amongRemoved = new Finder(
    removed.map(({ state }) => state),
    new Map(),
  );
  const removerOf = (target: Target, holder: DeclaredState): string | undefined => {
    const found = amongRemoved.find(target, holder);
    const last = found === undefined ? undefined : itemAt(removed, itemAt(amongRemoved.statesIn(found), 0));
    return last && lastOfLine(last).removedBy;
  };
  let written: Set<string> | undefined;
  for (const state of after.states) {
    for (const { form, target } of requisitesOf(state)) {
      if (lookUp(finder, form, target, state) !== undefined) continue;
      if (form.endsWith('_in') && amongExcluded.findNarrowly(target) !== undefined) continue;
      written ??= new Set(before.states.flatMap(requisitesOf).map(labelOf));
      const transform =
        removerOf(target, state) ?? (written.has(labelOf({ form, target })) ? undefined : lastToSet(state, [form]));
      if (transform === undefined) continue;
      const miss = finder.describeMiss(form, target);
      throw faultOf(transform, `left a dangling requisite: in ${describeState(state)}, ${miss}`);
    }
  }
}

/** A replaced state is lost through whoever removed what replaced it. */
function lastOfLine(entry: Entry): Entry {
  const [heir] = entry.heirs;
  return heir?.removedBy === undefined ? entry : lastOfLine(heir);
}

interface Requisite {
  readonly form: string;
  readonly target: Target;
}

function requisitesOf(state: DeclaredState): Requisite[] {
  if (!namesRequisite(state.args.keys())) return [];
  return [...targetsOf(state)].flatMap(([form, targets]) => targets.map((target) => ({ form, target })));
}

function labelOf({ form, target }: Requisite): string {
  return `${form}\0${target.module ?? ''}\0${target.pattern}`;
}
