import type { RequisiteKind } from '@brine/core';
import { notRun, type Ending } from './ending';
import type { Tally } from './ledger';

export interface Clearance {
  /** Whether something that the state watches has changed. */
  readonly isTriggered: boolean;
  /** Set in a dry run for an `onfail` handler whose target may or may not fail. */
  readonly isInDoubt: boolean;
}

export const CLEARED: Clearance = { isTriggered: false, isInDoubt: false };

type Tallies = ReadonlyMap<RequisiteKind, Tally>;

/** What a state's requisites decide: that it may run, or how it ends without running. */
export function judge(tallies: Tallies, describe: (state: number) => string): Clearance | Ending {
  const failures = [...tallies]
    .filter(([kind, tally]) => isBlocking(kind, tally))
    .map(([kind, { failed }]) => describeFailure(kind, failed.map(describe).join(', ')));
  if (failures.length > 0) return notRun('failure', failures.join('; '));

  if (tallies.get('prereq')?.changed === false)
    return notRun('prereq', 'none of its prereq targets is about to change');

  const handled = [...tallies].filter(([kind]) => kind.startsWith('onfail'));
  const unmet = handled.find(([kind, tally]) => hasFailed(kind, tally) === false);
  if (unmet) return notRun('trigger', `${unmet[0] === 'onfail_all' ? 'not all' : 'none'} of its onfail targets failed`);

  const hasChanged = (kind: RequisiteKind): boolean => tallies.get(kind)?.changedWell === true;
  const needsChange = tallies.has('onchanges') || tallies.has('onchanges_any');
  if (needsChange && !hasChanged('onchanges') && !hasChanged('onchanges_any')) {
    return notRun('trigger', 'none of its onchanges targets changed');
  }
  return {
    isTriggered: hasChanged('watch') || hasChanged('watch_any'),
    isInDoubt: handled.some(([kind, tally]) => hasFailed(kind, tally) === null),
  };
}

function isBlocking(kind: RequisiteKind, { failed, ranWell, changedWell }: Tally): boolean {
  if (failed.length === 0 || kind.startsWith('onfail')) return false;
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
