import { describeError, type Dict } from '@brine/core';
import { alreadyRight, type Plan } from '@brine/functions';
import { effectsOn, type Checkout } from './checkout';
import type { Action } from './standing';

/** The plan that performs each action that is due. If one fails, the changes are those that came before it. */
export function planActions(
  { git, target }: Checkout,
  actions: readonly (Action | false | undefined)[],
  isCertain = true,
): Plan {
  const due = actions.filter((action) => action !== undefined && action !== false);
  const changesOf = (some: readonly Action[]): Dict => new Map(some.flatMap(({ changes }) => [...changes]));
  if (changesOf(due).size === 0) return alreadyRight(`Repository ${target} is up-to-date`);
  return {
    kind: 'change',
    comment: `Repository ${target} would be updated`,
    changes: changesOf(due),
    expected: isCertain || null,
    ...effectsOn(target),
    async apply() {
      for (const [index, action] of due.entries()) {
        try {
          await action.perform(git);
        } catch (error) {
          return { result: false, comment: describeError(error), changes: changesOf(due.slice(0, index)) };
        }
      }
      return { result: true, comment: `Repository ${target} was updated`, changes: changesOf(due) };
    },
  };
}
