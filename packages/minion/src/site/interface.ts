// The installed package exports these types as they stand here, so this file imports nothing.

export type Mapping = Record<string, unknown>;

export interface ValueType<T> {
  /** Completes "must be ...", and stands in the documentation. */
  readonly label: string;
  read(value: unknown): T | undefined;
}

export interface Parameter<T> {
  readonly type: ValueType<T>;
  readonly description: string;
}

/** Parameters by name, in the order in which positional arguments fill them. */
export type ParameterList = Readonly<Record<string, Parameter<unknown>>>;

export type ArgumentsOf<P extends ParameterList> = {
  readonly [Name in keyof P]: P[Name] extends Parameter<infer T> ? T : never;
};

export interface ProgramAnswer {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface ProgramOptions {
  readonly stdin?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly runas?: string;
  readonly cwd?: string;
  readonly timeoutSeconds?: number;
}

/** The data is a copy, so changing it changes nothing. */
export interface SiteContext {
  readonly id: string;
  readonly grains: Mapping;
  readonly pillar: Mapping;
  readonly opts: Mapping;
  readonly saltenv: string;
  readonly log: Readonly<Record<'debug' | 'info' | 'warn' | 'error', (message: string) => void>>;
  /** Aborted when the job is to stop. */
  readonly signal: AbortSignal;
  /** Runs an execution function. A query or a plan may call only those that only look. */
  readonly call: (fun: string, ...args: unknown[]) => Promise<unknown>;
  /** Runs a program that changes nothing, with no shell. Any exit status is an answer. */
  readonly query: (program: string, args: readonly string[]) => Promise<ProgramAnswer>;
  /** Runs a program that acts, with no shell. Any exit status but 0 is an error. A query or a plan may not. */
  readonly act: (program: string, args: readonly string[], options?: ProgramOptions) => Promise<ProgramAnswer>;
}

export interface SiteFunctionContext extends SiteContext {
  /** As `call`, but runs Brine's own function where the site overrides it. */
  readonly callBuiltIn: SiteContext['call'];
}

export interface SiteStateContext extends SiteContext {
  /** The plan of one of Brine's own states, such as `file.managed`, to return or to build on. */
  readonly planBuiltIn: (fun: string, args: Mapping) => Promise<SitePlan>;
}

/** Something that one state can need and another create. */
export interface SiteResource {
  /** `file`, `directory`, `user`, `group`, `program`, `package`, or a word of the site's own. */
  readonly kind: string;
  readonly name: string;
}

export interface SitePrediction {
  /** What a dry run says. */
  readonly comment: string;
  /** The shape that the outcome's `changes` will have. Never empty. */
  readonly changes: Mapping;
  /** Whether applying is expected to succeed: true unless given, null when that cannot be known. */
  readonly expected?: boolean | null | undefined;
  readonly creates?: readonly SiteResource[] | undefined;
  /** Set when applying may do more than `changes` and `creates` say. */
  readonly hasUnknownEffects?: boolean | undefined;
}

export interface SiteOutcome {
  readonly result: boolean;
  readonly comment: string;
  /** What really changed. */
  readonly changes: Mapping;
}

export type SitePlan =
  | { readonly kind: 'right' | 'cannot'; readonly comment: string }
  | (SitePrediction & { readonly kind: 'change'; readonly apply: () => SiteOutcome | Promise<SiteOutcome> })
  | {
      readonly kind: 'needs';
      readonly missing: readonly SiteResource[];
      readonly comment: string;
      readonly pending: SitePrediction;
    };

interface Declared<P extends ParameterList> {
  /** `MODULE.FUNCTION`, where MODULE is the name of the file. */
  readonly name: string;
  readonly summary: string;
  readonly parameters: P;
  readonly aliases?: readonly string[];
  /** Arguments that are an error to give. */
  readonly refuses?: readonly string[];
}

export interface SiteFunction<P extends ParameterList> extends Declared<P> {
  /** Gives data, or a promise of it. Fails by throwing. */
  readonly run: (args: ArgumentsOf<P>, context: SiteFunctionContext) => unknown;
}

export interface SiteState<P extends ParameterList> extends Declared<P> {
  /** Looks at the host, and changes nothing. */
  readonly plan: (args: ArgumentsOf<P>, context: SiteStateContext) => SitePlan | Promise<SitePlan>;
  /** The plan for when something that the state watches or listens to has changed. */
  readonly react?: SiteState<P>['plan'];
}

/** What a `define` function gives. */
export interface SiteDeclaration {
  readonly name: string;
}

/** The words that declarations are written in. */
export interface SiteKit {
  /** A function that may change its host. */
  readonly defineHost: <const P extends ParameterList>(declaration: SiteFunction<P>) => SiteDeclaration;
  /** A function that only looks, which a state may therefore call while it plans. */
  readonly defineQuery: SiteKit['defineHost'];
  readonly defineState: <const P extends ParameterList>(declaration: SiteState<P>) => SiteDeclaration;

  readonly required: <T>(type: ValueType<T>, description: string) => Parameter<T>;
  readonly optional: {
    <T>(type: ValueType<T>, description: string): Parameter<T | undefined>;
    <T>(type: ValueType<T>, description: string, fallback: NoInfer<T>): Parameter<T>;
  };
  /** The remaining positional arguments. */
  readonly rest: <T>(type: ValueType<T>, description: string) => Parameter<T[]>;
  /** The named arguments that no other parameter takes. */
  readonly otherNamed: (description: string) => Parameter<Mapping>;

  readonly text: ValueType<string>;
  readonly flag: ValueType<boolean>;
  readonly number: ValueType<number>;
  readonly integer: ValueType<number>;
  readonly mapping: ValueType<Mapping>;
  readonly anything: ValueType<unknown>;
  readonly listOf: <T>(item: ValueType<T>) => ValueType<T[]>;
  readonly oneOrMore: <T>(item: ValueType<T>) => ValueType<T[]>;
  readonly oneOf: <const Choice extends string>(...choices: Choice[]) => ValueType<Choice>;
  readonly either: <A, B>(first: ValueType<A>, second: ValueType<B>) => ValueType<A | B>;

  readonly alreadyRight: (comment: string) => SitePlan;
  readonly cannot: (comment: string) => SitePlan;
  /** Marks the last argument of a `call` as its named arguments. */
  readonly named: (args: Mapping) => Mapping;
}

/** The default export of a file in `_modules/` or `_states/`. */
export type SiteModule = (kit: SiteKit) => readonly SiteDeclaration[] | Promise<readonly SiteDeclaration[]>;

/** The default export of a JavaScript file in `_grains/`. It is handed the grains that Brine has read. */
export type SiteGrains = (host: Pick<SiteContext, 'id' | 'grains' | 'opts' | 'query'>) => Mapping | Promise<Mapping>;
