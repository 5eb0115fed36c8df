import type { ArgumentRule, FunctionRule } from '@brine/config';
import { str, type Call, type Pattern, type Value } from '@brine/core';
import { planOf } from '../fleet/plans';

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
