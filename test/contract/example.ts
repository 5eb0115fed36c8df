/**
 * One situation in which a state is held to the dry-run contract. `@OUT@` stands for an empty work folder.
 * Every state needs at least one.
 */
export interface Example {
  /** The state, as its function and a YAML mapping of its arguments. */
  readonly state: string;
  /** What the first real run does. By default it succeeds with changes. */
  readonly outcome?: 'succeeds without changes' | 'fails with changes' | 'fails without changes';
  /** States that come first in the same run, with the IDs s0, s1 and so on. They must succeed. */
  readonly after?: readonly string[];
  /** The files behind `salt://`. */
  readonly served?: Readonly<Record<string, string>>;
  /** A shell command that prepares the work folder. */
  readonly prepare?: string;
  readonly needsRoot?: boolean;
  /** Set for a state that changes the system. It then runs through `salt-call` on a scratch root, as does `prepare`. */
  readonly system?: {
    readonly programs: readonly string[];
    /** Matches the files that a mere query may write, such as a program's log or cache. */
    readonly scratchFiles?: RegExp;
  };
}

/** For a state with `watch: [s0]`. */
export const watched = { after: ['file.managed {name: @OUT@/watched}'] };
