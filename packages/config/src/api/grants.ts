import { BrineError, isDict, isList, Pattern, repr, str, type Dict, type Value } from '@brine/core';

/** One form of call that a grant allows. An argument with no pattern may have any value. */
export interface ArgumentRule {
  readonly args: readonly (Pattern | undefined)[];
  readonly kwargs: ReadonlyMap<string, Pattern | undefined>;
}

/** The functions whose names match: with any arguments, or else only in the forms given. */
export interface FunctionRule {
  readonly name: Pattern;
  readonly forms?: readonly ArgumentRule[];
}

/** One right out of an access list. A `target` is compound, and without one the right is to every minion. */
export type Grant =
  | { readonly kind: 'call'; readonly target?: string | undefined; readonly rule: FunctionRule }
  | { readonly kind: 'view'; readonly target?: string | undefined }
  /** `scope` is `runner`, `wheel`, or a module of either, such as `jobs`. */
  | { readonly kind: 'master'; readonly scope: string; readonly rule: FunctionRule };

const VIEW = '@view';
const ANY_FUNCTION = '.*';

/** The rights in one item of an access list. Throws if it is malformed. */
export function readGrants(item: Value): Grant[] {
  if (typeof item === 'string') {
    return item.startsWith('@') && item !== VIEW ? onMaster(item, [ANY_FUNCTION]) : onMinions(undefined, item);
  }
  if (!isDict(item)) throw new BrineError('expected a function, or a target with its functions');
  const [name, functions] = onlyEntryOf(item);
  if (name === VIEW) throw new BrineError(`the target comes first: write TARGET: ['${VIEW}']`);
  return name.startsWith('@') ? onMaster(name, functions) : functions.flatMap((each) => onMinions(name, each));
}

/** Salt passes over a mapping with more keys, so to read one would bring rights to life that nobody has had. */
function onlyEntryOf(mapping: Dict): [string, Value[]] {
  const [entry, ...more] = mapping;
  if (!entry || more.length > 0) throw new BrineError('expected one key after each dash; check the indentation');
  const [key, given] = entry;
  return [str(key), isList(given) ? given : [given]];
}

function onMaster(name: string, functions: readonly Value[]): Grant[] {
  const scope = name.slice(1).replace(/^(runner|wheel)s$/, '$1');
  return functions.map((each) => ({ kind: 'master', scope, rule: readFunctionRule(each) }));
}

function onMinions(target: string | undefined, written: Value): Grant[] {
  if (written === VIEW) return [{ kind: 'view', target }];
  if (typeof written === 'string' && written.startsWith('@')) {
    throw new BrineError(`${written} is a right on the master, so it cannot stand under a target`);
  }
  const call: Grant = { kind: 'call', target, rule: readFunctionRule(written) };
  // Whoever may run anything on a minion can read its jobs there.
  return written === ANY_FUNCTION ? [call, { kind: 'view', target }] : [call];
}

function readFunctionRule(written: Value): FunctionRule {
  if (typeof written === 'string') return { name: patternOf(written) };
  if (!isDict(written)) throw new BrineError(`expected a regex on functions, and not ${repr(written)}`);
  const [name, forms] = onlyEntryOf(written);
  if (name === 'args' || name === 'kwargs') throw new BrineError(`${name} must stand under a target and a function`);
  return { name: patternOf(name), forms: forms.map(readArgumentRule) };
}

function readArgumentRule(written: Value): ArgumentRule {
  const fields: Dict = isDict(written) ? written : new Map([[written, null]]);
  const stray = [...fields.keys()].find((key) => key !== 'args' && key !== 'kwargs');
  if (stray !== undefined) throw new BrineError(`expected args or kwargs under a function, and not ${repr(stray)}`);
  const [args, kwargs] = [fields.get('args') ?? [], fields.get('kwargs') ?? new Map<Value, Value>()];
  if (!isList(args) || !isDict(kwargs)) throw new BrineError('expected args to be a list, and kwargs a mapping');
  const orAnything = (value: Value) => (value === null ? undefined : patternOf(value));
  return {
    args: args.map(orAnything),
    kwargs: new Map([...kwargs].map(([name, value]) => [str(name), orAnything(value)])),
  };
}

function patternOf(written: Value): Pattern {
  if (written === '*') throw new BrineError(`'*' is not a regex: write '${ANY_FUNCTION}' for anything`);
  return new Pattern(str(written), { dotAll: true });
}
