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
}

/** The states of a run in order, with requisites resolved. Plain data: it crosses the wire as it is. */
export interface Catalog {
  readonly states: readonly DeclaredState[];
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
