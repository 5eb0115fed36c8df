import type { Dict, Reference } from '@brine/core';
import { Finder } from '../finder';
import { itemAt } from '../graph';
import type { Includes } from '../sls-files';
import { describeTarget, targetsOf, type Target } from '../written';
import type { Entry } from './entry';
import { entryFor, targetFor } from './requisite-lists';
import { namesRequisite } from './write-out';

/** What one target names, once the replaced states are gone. */
interface Outcome {
  /** The states that it still names by itself. */
  readonly named: ReadonlySet<Entry>;
  /** The replacements that it does not name. */
  readonly missed: readonly Entry[];
  readonly replaced: ReadonlySet<Entry>;
}

/** Points each requisite on a replaced state at what replaces it. */
export function redirectRequisites(entries: readonly Entry[], includes: Includes): void {
  if (!entries.some(({ heirs }) => heirs.length > 0)) return;
  const redirection = new Redirection(entries, includes);
  for (const entry of entries) {
    if (entry.removedBy !== undefined || !namesRequisite(entry.state.args.keys())) continue;
    const ancestors = new Set(ancestorsOf(entry));
    let args: Dict | undefined;
    for (const [form, targets] of targetsOf(entry.state)) {
      const redirected = targets.flatMap((target) => redirection.of(target, entry, ancestors));
      if (redirected.length === targets.length && redirected.every((each, at) => each === targets[at])) continue;
      const distinct = new Map(redirected.map((each) => [describeTarget(each), entryFor(each)]));
      args ??= new Map(entry.state.args);
      if (distinct.size > 0) args.set(form, [...distinct.values()]);
      else args.delete(form);
    }
    if (args) entry.edit().args = args;
  }
}

class Redirection {
  readonly #entries: readonly Entry[];
  readonly #amongAll: Finder;
  readonly #amongKept: Finder;
  readonly #outcomes = new Map<Reference, Outcome>();

  constructor(entries: readonly Entry[], includes: Includes) {
    const statesOf = (some: readonly Entry[]) => some.map(({ state }) => state);
    this.#entries = entries;
    this.#amongAll = new Finder(statesOf(entries), includes);
    this.#amongKept = new Finder(statesOf(entries.filter(({ removedBy }) => removedBy === undefined)), includes);
  }

  /** What `holder`, which stands for `ancestors`, is to name in the place of `target`. */
  of(target: Target, holder: Entry, ancestors: ReadonlySet<Entry>): Target[] {
    const found = this.#amongAll.find(target, holder.state);
    if (found === undefined) return [target];
    const { named, missed, replaced } = this.#outcomeOf(found);
    if (replaced.size === 0) return [target];
    const targetsFor = (some: Iterable<Entry>) => Array.from(some, ({ state }) => targetFor(state, this.#amongKept));

    // A requisite between states that have become one is met already, and would now be a cycle.
    if (!overlap(ancestors, replaced)) return [...(named.size > 0 ? [target] : []), ...targetsFor(missed)];
    const others = [...replaced].filter((each) => !ancestors.has(each)).flatMap((each) => each.successors());
    return targetsFor([...named, ...others].filter((each) => each !== holder));
  }

  #outcomeOf(found: Reference): Outcome {
    const known = this.#outcomes.get(found);
    if (known) return known;
    const matches = this.#amongAll.statesIn(found).map((index) => itemAt(this.#entries, index));
    const named = new Set(matches.filter(({ removedBy }) => removedBy === undefined));
    const replaced = new Set(matches.filter((each) => !named.has(each) && each.successors().length > 0));
    const missed = [...new Set([...replaced].flatMap((each) => each.successors()))].filter((each) => !named.has(each));
    this.#outcomes.set(found, { named, missed, replaced });
    return { named, missed, replaced };
  }
}

function ancestorsOf({ forebears }: Entry): Entry[] {
  return forebears.flatMap((each) => [each, ...ancestorsOf(each)]);
}

function overlap<T>(one: ReadonlySet<T>, other: ReadonlySet<T>): boolean {
  return one.size > other.size ? overlap(other, one) : [...one].some((each) => other.has(each));
}
