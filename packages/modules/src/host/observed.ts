import { BrineError, type DeclaredState } from '@brine/core';
import type { PlanContext } from '@brine/functions';
import { Accounts } from './accounts';

export function accountsOf(_context: PlanContext): Accounts {
  return new Accounts();
}

/** The states that this one requires. Guessing would let `clean` remove what they manage. */
export function requiredStates(
  context: PlanContext & { readonly required?: () => readonly DeclaredState[] },
): readonly DeclaredState[] {
  if (!context.required) throw new BrineError('clean is not supported: the files of required states cannot be told');
  return context.required();
}
