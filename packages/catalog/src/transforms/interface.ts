// The installed package exports these types as they stand here, so this file imports nothing.

/** One state, after `extend`, `names`, `use` and the `_in` forms. It is frozen, with all that it holds. */
export interface TransformState {
  /** What identifies it in `update`, `remove` and `replaces`. It has no other meaning. */
  readonly key: string;
  readonly id: string;
  /** Its type, such as `file.managed`. */
  readonly fun: string;
  /** Text, unless an entry of `names` was something else. */
  readonly name: unknown;
  readonly sls: string;
  /** Every argument but `name`, requisites included. File modes are four-digit text. */
  readonly args: Readonly<Record<string, unknown>>;
}

export interface AddedState {
  readonly id: string;
  readonly fun: string;
  /** The ID, by default. */
  readonly name?: unknown;
  readonly args?: Readonly<Record<string, unknown>>;
  /** It takes the place of the first of these, and the requisites of and on all of them. They are removed. */
  readonly replaces?: readonly Pick<TransformState, 'key'>[];
}

export interface TransformEdits {
  readonly add?: readonly AddedState[];
  /** Each replaces the `args` of its state whole. */
  readonly update?: readonly Pick<TransformState, 'key' | 'args'>[];
  readonly remove?: readonly Pick<TransformState, 'key'>[];
}

export interface TransformContext {
  readonly grains: Readonly<Record<string, unknown>>;
  readonly pillar: Readonly<Record<string, unknown>>;
  /** Runs a function as a state template would, also in a dry run. */
  readonly call: (fun: string, ...args: unknown[]) => Promise<unknown>;
  /** Where a state was written. */
  readonly originOf: (state: Pick<TransformState, 'key'>) => { saltenv: string; file: string; line: number };
  /** An argument's items, or its one value, as a template prints them. In `args`, `1.0` is 1. */
  readonly textsOf: (state: Pick<TransformState, 'key'>, argument: string) => string[];
}

/** The default export of a file in `_transforms/`. */
export interface Transform {
  /** `master` by default. `minion` runs after the catalog arrives. */
  readonly stage?: 'master' | 'minion';
  /** The types that it is handed: `file.managed`, `file.*` or `*`. */
  readonly consumes: readonly string[];
  /** The types that it may add or update. */
  readonly emits: readonly string[];
  /** Orders the members of a cycle, lowest first. */
  readonly priority?: number;
  /** Throw to reject the catalog. An error whose `cause` is a state is shown with that state's file and line. */
  transform(
    states: readonly TransformState[],
    context: TransformContext,
  ): TransformEdits | undefined | Promise<TransformEdits | undefined>;
}
