import { BrineError, DELAYED_ARGUMENT, didYouMean, isTruthy, REQUISITE_KINDS, repr, str } from '@brine/core';
import type { CatalogState, Dict, Value } from '@brine/core';
import { bindArguments, namesArgument, type DeclaredStateFunction, type Registry } from '@brine/functions';
import { GLOBAL_PARAMETERS, readRetry, type GlobalArguments, type Retry } from './global-arguments';
import { GUARD_OPTIONS } from './guards';

/** A state matched with its function, and its arguments shared out between that function and the engine. */
export interface Task {
  readonly state: CatalogState;
  readonly declaration: DeclaredStateFunction;
  readonly args: Dict;
  readonly globals: GlobalArguments;
  readonly retry: Retry | undefined;
  readonly warnings: Set<string>;
}

const CLAIMABLE = new Set(['check_cmd', 'runas', 'umask']);

/** Arguments that Salt takes on any state, and that have done their work or make no difference to the outcome. */
const SPENT = new Set([DELAYED_ARGUMENT, 'order', 'aggregate', 'runas_password', 'fun', 'state']);

const UNSUPPORTED = new Set(['provider', 'beacon']);

/** Throws a `BrineError` when the state cannot run as it is written. */
export function prepareTask(state: CatalogState, states: Registry<DeclaredStateFunction>, warnings: Set<string>): Task {
  const fun = `${state.module}.${state.fun}`;
  const declaration = states.get(fun);

  const args: Dict = new Map();
  args.set('name', state.name);
  const given: Dict = new Map();
  state.args.forEach((value, key) => {
    const name = str(key);
    const isDeclared = namesArgument(declaration, name);
    const isGlobal = Object.hasOwn(GLOBAL_PARAMETERS, name);
    if (isDeclared) args.set(key, value);
    if (isGlobal && !(isDeclared && CLAIMABLE.has(name))) given.set(key, value);
    if (isDeclared || isGlobal || SPENT.has(name) || name.startsWith('__')) return;

    if (declaration.openEnded) args.set(key, value);
    else passOver({ state, declaration, warnings }, key);
  });
  const globals: GlobalArguments =
    given.size > 0 ? bindArguments({ name: fun, parameters: GLOBAL_PARAMETERS }, [], given) : {};
  return { state, declaration, args, globals, retry: readRetry(globals.retry, warnings), warnings };
}

/** Deals with an argument that the state has no use for: a warning, or an error where Salt would honour it. */
export function passOver(
  { state, declaration, warnings }: Pick<Task, 'state' | 'declaration' | 'warnings'>,
  key: Value,
  fate = 'it was ignored',
): void {
  const [fun, name] = [`${state.module}.${state.fun}`, str(key)];
  if (UNSUPPORTED.has(name)) refuseIfSet(fun, name, state.args.get(key) ?? null);
  else if (!isForGuards(state, name))
    warnings.add(`${fun} has no argument ${repr(key)}, so ${fate}${didYouMean(name, knownArguments(declaration))}`);
}

/** All the arguments for which the state is refused, where running it would name only the first. */
export function refusedArguments({ args }: Pick<CatalogState, 'args'>, declaration: DeclaredStateFunction): string[] {
  return Array.from(args.keys(), str).filter((name) => {
    const value = args.get(name) ?? null;
    if (namesArgument(declaration, name)) return value !== null && declaration.refuses?.includes(name);
    return UNSUPPORTED.has(name) && !declaration.openEnded && isTruthy(value);
  });
}

function isForGuards({ args }: CatalogState, name: string): boolean {
  return GUARD_OPTIONS.includes(name) && (args.has('onlyif') || args.has('unless'));
}

function refuseIfSet(fun: string, name: string, value: Value): void {
  if (isTruthy(value)) throw new BrineError(`${fun} does not support Salt's argument '${name}'`);
}

function knownArguments({ parameters }: DeclaredStateFunction): string[] {
  const own = Object.keys(parameters).filter((name) => !parameters[name]?.gathers);
  const requisites = REQUISITE_KINDS.flatMap((kind) => (kind.includes('_') ? kind : [kind, `${kind}_in`]));
  return [...own, ...Object.keys(GLOBAL_PARAMETERS), ...requisites];
}
