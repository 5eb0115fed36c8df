import type { Dict, Value } from '@brine/core';

/** How a state ended or, in a dry run, how it would. */
export interface Ending {
  /** Null when a dry run cannot know. */
  readonly succeeds: boolean | null;
  readonly comment: string;
  /** What changed, or would. */
  readonly changes: Dict;
  /** The state's name, where a slot may have filled it. */
  readonly name?: Value | undefined;
  /** The job that did the work, for a step of an orchestration. */
  readonly jid?: string | undefined;
  /** Set when the changes are only predicted. */
  readonly isPending?: boolean;
  /** Set when the state acts only in reaction, and had nothing to react to. */
  readonly isWaiting?: boolean | undefined;
  /** Set when the state did not run. `trigger` is `onchanges` or `onfail` finding no cause to run it. */
  readonly heldBy?: 'trigger' | 'guard' | 'prereq' | 'failure';
}

export function isEnding(value: object): value is Ending {
  return 'succeeds' in value;
}

export function unchanged(succeeds: boolean, comment: string): Ending {
  return { succeeds, comment, changes: new Map() };
}

export function notRun(heldBy: NonNullable<Ending['heldBy']>, reason: string): Ending {
  return { ...unchanged(heldBy !== 'failure', `The state was not run: ${reason}`), heldBy };
}

export function withRemark(ending: Ending, remark: string): Ending {
  return { ...ending, comment: ending.comment === '' ? remark : `${ending.comment}\n${remark}` };
}

/** Salt's `result`, which is null for any pending change, whatever is expected to come of it. */
export function resultOf({ isPending, succeeds }: Ending): boolean | null {
  return isPending ? null : succeeds;
}
