import type { Place } from './errors';
import type { Dict, Value } from './values/value';

/** One state as the compiler leaves it: after `extend`, `exclude` and `names`, with its requisites still in `args`. */
export interface DeclaredState {
  readonly id: string;
  /** `file` of `file.managed`. */
  readonly module: string;
  /** `managed` of `file.managed`. */
  readonly fun: string;
  readonly name: Value;
  readonly sls: string;
  readonly saltenv: string;
  /** Every argument but `name` and `names`, in the order written. */
  readonly args: Dict;
  readonly place: Place;
  /** Set in a delayed catalog on a state that an enclosing run has already run. It is there only to be required. */
  readonly isInherited?: boolean | undefined;
  readonly touchedBy?: Touches | undefined;
}

/** The transforms that have touched a state, in order, each with the arguments that it set or took away. */
export type Touches = ReadonlyMap<string, readonly string[]>;

/** Stands among those arguments for the state as a whole, which the transform added. */
export const MADE = '(made)';

/** The last transform to have set one of a state's arguments. */
export function lastToSet({ touchedBy }: DeclaredState, names: readonly string[]): string | undefined {
  return [...(touchedBy ?? [])].findLast(([, set]) => set.some((name) => names.includes(name)))?.[0];
}

/**
 * The requisites that order states, in the order in which their targets are pulled forward.
 * `prerequired` is the other end of `prereq`: it names the states that must run before this one changes anything.
 */
export const REQUISITE_KINDS = [
  'require',
  'require_any',
  'watch',
  'watch_any',
  'prereq',
  'onfail',
  'onfail_any',
  'onfail_all',
  'onchanges',
  'onchanges_any',
  'prerequired',
] as const;

export type RequisiteKind = (typeof REQUISITE_KINDS)[number];

/** What a requisite points at: the index of a state or, when negative, the group at index `~reference`. */
export type Reference = number;

/** A state whose requisites are resolved, and no longer in `args`. What does not apply to it is left out. */
export interface CatalogState extends DeclaredState {
  readonly requisites?: ReadonlyMap<RequisiteKind, readonly Reference[]> | undefined;
  /** A message for each requisite on nothing. Any fails the state. */
  readonly unmatched?: readonly string[] | undefined;
  /** The same for `listen`, which lets the state run and fails the run at its end. */
  readonly unheard?: readonly string[] | undefined;
  readonly warnings?: readonly string[] | undefined;
  /** Set on the target of a `prereq` that is itself outside the run: it is asked what it would do, and never run. */
  readonly onlyProbed?: boolean | undefined;
}

/** At the end of the run, the states of `reacting` react if one of `changing` has changed. */
export interface Listener {
  readonly reacting: Reference;
  readonly changing: Reference;
}

/** The states of a run in order, with requisites resolved. Plain data: it crosses the wire as it is. */
export interface Catalog {
  readonly states: readonly CatalogState[];
  /** Each set of states that requisites name together, kept once. A group holds states and earlier groups. */
  readonly groups: readonly (readonly Reference[])[];
  readonly listeners: readonly Listener[];
  /** Each SLS with those that it includes. Given only where a delayed render may ask which files have run. */
  readonly includes?: ReadonlyMap<string, readonly string[]> | undefined;
  /** For the operator, once a run. */
  readonly warnings: readonly string[];
}

/** How one state ended. */
export interface StateResult {
  /** `module_|-ID_|-name_|-function`, unique in its run. */
  readonly key: string;
  /** What Salt's return holds under that key: `name`, `result`, `changes`, `comment`, `__run_num__` and so on. */
  readonly fields: Dict;
}
