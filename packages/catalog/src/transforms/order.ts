import { BrineError, compareText } from '@brine/core';
import { postOrder } from '../graph';
import { covers, type Step } from './step';

type Declared = Omit<Step, 'run' | 'file' | 'stage'>;

/** For each transform, those that must run before it. */
type Precedence<T> = Map<T, T[]>;

/** The transforms of one stage, each after all that emit a type that it consumes. Throws for a cycle that is not settled. */
export function orderTransforms<T extends Declared>(transforms: readonly T[]): T[] {
  const all = transforms.toSorted((left, right) => compareText(signatureOf(left), signatureOf(right)));
  const written = all.filter(({ isBuiltIn }) => !isBuiltIn);
  const feeders = feedersAmong(written);
  const before: Precedence<T> = new Map(written.map((each) => [each, prerequisitesOf(each, feeders)]));
  for (const builtIn of all.filter(({ isBuiltIn }) => isBuiltIn)) fitIn(builtIn, feedersAmong(all), before);
  return ancestry(all, before);
}

function signatureOf({ consumes, emits, hash }: Declared): string {
  return JSON.stringify([consumes.toSorted(), emits.toSorted(), hash]);
}

function typeFed(from: Declared, to: Declared): string | undefined {
  return from === to ? undefined : from.emits.find((type) => covers(to.consumes, type));
}

function feedersAmong<T extends Declared>(transforms: readonly T[]): Precedence<T> {
  return new Map(transforms.map((to) => [to, transforms.filter((from) => typeFed(from, to) !== undefined)]));
}

/** `transforms` and all that come before them, each after its own. */
function ancestry<T>(transforms: readonly T[], before: Precedence<T>): T[] {
  return postOrder(transforms, { childrenOf: (each) => before.get(each) ?? [] });
}

/** The transform with all that both feed it and are fed by it, however indirectly. */
function cycleOf<T>(transform: T, feeders: Precedence<T>): T[] {
  return ancestry([transform], feeders).filter((other) => ancestry([other], feeders).includes(transform));
}

function prerequisitesOf<T extends Declared>(transform: T, feeders: Precedence<T>): T[] {
  const cycle = cycleOf(transform, feeders);
  const priorities = new Set(cycle.flatMap(({ priority }) => priority ?? []));
  if (cycle.length > 1 && priorities.size < cycle.length) throw cycleError(cycle);
  const outside = (feeders.get(transform) ?? []).filter((feeder) => !cycle.includes(feeder));
  return [...outside, ...cycle.filter(({ priority = 0 }) => priority < (transform.priority ?? 0))];
}

/** In a cycle a built-in comes first, but for the members whose priority is negative and what those wait for. */
function fitIn<T extends Declared>(builtIn: T, feeders: Precedence<T>, before: Precedence<T>): void {
  const cycle = cycleOf(builtIn, feeders);
  const early = ancestry(
    cycle.filter(({ priority = 0 }) => priority < 0),
    before,
  );
  for (const [transform, prerequisites] of before) {
    const follows = cycle.includes(transform) ? !early.includes(transform) : feeders.get(transform)?.includes(builtIn);
    if (follows) prerequisites.push(builtIn);
  }
  before.set(builtIn, [...early, ...(feeders.get(builtIn) ?? []).filter((feeder) => !cycle.includes(feeder))]);
}

function cycleError(cycle: readonly Declared[]): BrineError {
  const members = cycle.toSorted((left, right) => compareText(left.name, right.name));
  const lines = members.map((from) => {
    const fed = members.filter((to) => typeFed(from, to) !== undefined);
    const links = fed.map((to) => `${typeFed(from, to) ?? ''} for '${to.name}'`);
    return `  '${from.name}' (${from.priority === undefined ? 'no priority' : `priority ${from.priority}`}) emits ${links.join(', ')}`;
  });
  return new BrineError(['these transforms form a cycle, so each needs a priority of its own:', ...lines].join('\n'));
}
