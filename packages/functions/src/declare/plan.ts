import type { Awaitable, Dict, FunctionCaller } from '@brine/core';
import type { Alteration } from './foresight';

/** Something on a host that one state can need and another create. */
export interface Resource {
  /** A `path` is needed when a file and a folder would both do. */
  readonly kind:
    | 'file'
    | 'directory'
    | 'path'
    | 'user'
    | 'group'
    | 'program'
    | 'package'
    | 'alternative'
    | 'grain'
    | 'scheduled job'
    | 'service'
    | 'kernel module'
    | 'chain'
    | 'IP set';
  /** An absolute path, or a name. */
  readonly name: string;
  /** Files of which any one would bring it, as a unit file brings a service. */
  readonly broughtBy?: readonly string[];
  /** A folder of settings. Any file that an earlier state writes under it may bring this, as a repository does. */
  readonly mayComeFrom?: string;
}

/** What came of applying a plan. To fail with nothing changed, throwing a `BrineError` does as well. */
export interface Outcome {
  readonly result: boolean;
  readonly comment: string;
  /** What really changed. */
  readonly changes: Dict;
  /** The job that did the work, if it was another. */
  readonly jid?: string | undefined;
}

/** The host is already right. */
export interface RightPlan {
  readonly kind: 'right';
  readonly comment: string;
  /** Set by a state that only ever acts in reaction, and so has not run at all. */
  readonly isWaiting?: boolean;
}

/** These changes are due, and here is how to make them. */
export interface ChangePlan {
  readonly kind: 'change';
  /** What a dry run says: "The file /etc/motd would be updated". */
  readonly comment: string;
  /** The shape that the outcome's `changes` will have, less what cannot be known. Never empty. */
  readonly changes: Dict;
  /** Whether applying is expected to succeed: true unless given, null when that cannot be known. */
  readonly expected?: boolean | null;
  readonly creates?: readonly Resource[];
  readonly alters?: readonly Alteration[];
  /** Set when applying may do more than `changes` and `creates` say, as a command or a package may. */
  readonly hasUnknownEffects?: boolean;
  /** Set when the tree asks that applying not count as a change, so that a dry run predicts none either. */
  readonly isUncounted?: boolean;
  /** `functions` may act, unlike those that the state was handed to plan with. */
  readonly apply: (functions: FunctionCaller) => Awaitable<Outcome>;
  /** For a state that can tell what is due only at the cost of a run. It only looks, and replaces a plan that is not applied. */
  readonly predict?: () => Awaitable<Prediction>;
}

export type Prediction = RightPlan | CannotPlan | Omit<ChangePlan, 'apply' | 'predict'>;

/** The changes cannot be made yet. In a dry run, an earlier plan may be about to create what is missing. */
export interface NeedsPlan {
  readonly kind: 'needs';
  readonly missing: readonly Resource[];
  /** Why a real run fails: "the folder /srv/app does not exist". */
  readonly comment: string;
  /** The changes that are due once nothing is missing, as far as they can be known. There may be none. */
  readonly pending: Omit<ChangePlan, 'kind' | 'apply' | 'predict'>;
}

/** The state cannot be reached. Throwing a `BrineError` while planning says the same. */
export interface CannotPlan {
  readonly kind: 'cannot';
  readonly comment: string;
}

export type Plan = RightPlan | ChangePlan | NeedsPlan | CannotPlan;

export function alreadyRight(comment: string): RightPlan {
  return { kind: 'right', comment };
}

export function waiting(comment: string): RightPlan {
  return { kind: 'right', comment, isWaiting: true };
}

export function cannot(comment: string): CannotPlan {
  return { kind: 'cannot', comment };
}
