import type { RequisiteKind } from '@brine/core';
import { notRun, type Ending } from './ending';
import type { Tally } from './ledger';

export interface Clearance {
  /** Whether something that the state watches has changed. */
  readonly isTriggered: boolean;
  /** In a dry run, what has to happen for the state to run or react, when that may or may not. */
  readonly onlyIf?: string | undefined;
}

export const CLEARED: Clearance = { isTriggered: false };

type Tallies = ReadonlyMap<RequisiteKind, Tally>;

/** What a state's requisites decide: that it may run, or how it ends without running. */
export function judge(tallies: Tallies, describe: (state: number) => string): Clearance | Ending {
  const failures: string[] = [];
  const handled: [RequisiteKind, Tally][] = [];
  tallies.forEach((tally, kind) => {
    if (kind.startsWith('onfail')) handled.push([kind, tally]);
    else if (isBlocking(kind, tally)) failures.push(describeFailure(kind, tally.failed.map(describe).join(', ')));
  });
  if (failures.length > 0) return notRun('failure', failures.join('; '));

  if (tallies.get('prereq')?.changed === false)
    return notRun('prereq', 'none of its prereq targets is about to change');

  const unmet = handled.find(([kind, tally]) => hasFailed(kind, tally) === false);
  if (unmet) return notRun('trigger', `${unmet[0] === 'onfail_all' ? 'not all' : 'none'} of its onfail targets failed`);

  const cause = hasChanged(tallies, 'onchanges');
  const watched = hasChanged(tallies, 'watch');
  if (cause === false) return notRun('trigger', 'none of its onchanges targets changed');
  const isTriggered = watched === true || watched === null;
  if (handled.some(([kind, tally]) => hasFailed(kind, tally) === null))
    return { isTriggered, onlyIf: 'its onfail target fails' };
  return { isTriggered, onlyIf: cause === null || watched === null ? 'a state that it follows changes' : undefined };
}

/** Whether a target of either form has changed: null when a dry run cannot know, and undefined without the requisite. */
function hasChanged(tallies: Tallies, kind: 'onchanges' | 'watch'): boolean | null | undefined {
  const plain = tallies.get(kind);
  const any = tallies.get(kind === 'watch' ? 'watch_any' : 'onchanges_any');
  if (!plain && !any) return undefined;
  if (plain?.changedWell || any?.changedWell) return true;
  return plain?.mayChange || any?.mayChange ? null : false;
}

function isBlocking(kind: RequisiteKind, { failed, ranWell, changedWell }: Tally): boolean {
  if (failed.length === 0) return false;
  if (kind === 'onchanges_any') return !changedWell;
  return kind.endsWith('_any') ? !ranWell : true;
}

/** Whether an `onfail` form has the failure that it waits for, or null when a dry run cannot know. */
function hasFailed(kind: RequisiteKind, { failed, succeeded, isInDoubt }: Tally): boolean | null {
  if (kind === 'onfail_all' && succeeded) return false;
  if (kind !== 'onfail_all' && failed.length > 0) return true;
  return isInDoubt ? null : failed.length > 0;
}

function describeFailure(kind: RequisiteKind, failed: string): string {
  if (kind === 'prerequired') return `it must be preceded by ${failed}, which failed`;
  return `its ${kind} on ${failed} failed`;
}
