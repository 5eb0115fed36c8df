import type { ArgumentRule, FunctionRule } from '@brine/config';
import { matchesGlob, Pattern, PatternError, str, type Call, type Value } from '@brine/core';
import { planOf } from '../fleet/plans';

/** What shows that a list's holder is meant as a regex, and is not just a name with a dot or a glob. */
const MARK_OF_REGEX = /[|(\\^$+{]|[.\]][*?]/;

/** Salt tries every holder as a regex too, which gives `a.lee`'s rights to `a-lee`, and those of `ci-*` to `ci`. */
export function namesUser(holder: string, name: string): boolean {
  if (matchesGlob(holder, name)) return true;
  try {
    return MARK_OF_REGEX.test(holder) && new Pattern(holder).fullmatch(name) !== undefined;
  } catch (error) {
    if (error instanceof PatternError) return false;
    throw error;
  }
}

/** Whether a rule is for every function, with any arguments. */
export function isBlanket({ name, forms }: FunctionRule): boolean {
  return name.source === '.*' && !forms;
}

/** Under the scope of a module, such as `@jobs`, a rule names functions without that module. */
export function allowsOnMaster(
  { scope, rule }: { scope: string; rule: FunctionRule },
  kind: string,
  call: Call,
): boolean {
  if (scope === kind) return allows(rule, call);
  return call.fun.startsWith(`${scope}.`) && allows(rule, { ...call, fun: call.fun.slice(scope.length + 1) });
}

/** Whether a rule allows a call. A pattern must match the whole of a name or an argument. */
export function allows({ name, forms }: FunctionRule, call: Call): boolean {
  if (!name.fullmatch(call.fun)) return false;
  return forms ? forms.some((form) => hasForm(call, form)) : !needsNaming(call);
}

/** These arguments do more than the function's name says, so a right to the function does not include them. */
function needsNaming(call: Call): boolean {
  return (call.kwargs.get('reveal') ?? false) !== false || planOf(call) !== undefined;
}

/** An argument that the form does not name could undo those that it does, as `env=` would for a command. */
function hasForm({ args, kwargs }: Call, form: ArgumentRule): boolean {
  return (
    args.length === form.args.length &&
    kwargs.size === form.kwargs.size &&
    form.args.every((pattern, index) => fits(args[index], pattern)) &&
    [...form.kwargs].every(([name, pattern]) => fits(kwargs.get(name), pattern))
  );
}

function fits(value: Value | undefined, pattern: Pattern | undefined): boolean {
  return value !== undefined && (!pattern || pattern.fullmatch(str(value)) !== undefined);
}
