import { isDict, type FunctionReturn } from '@brine/core';

/** Whether a return is a dry run's that can be applied, has something to apply, and foresees no failure. */
export function isWorthApplying({ plan, value, retcode }: FunctionReturn): boolean {
  if (!plan || retcode !== 0 || !isDict(value)) return false;
  return [...value.values()].some((state) => isDict(state) && state.get('result') === null);
}

/** What follows such a dry run. It goes to standard error, so the output stays as Salt's. */
export function describePlan(jid = ''): string {
  return `To apply this dry run and nothing else: state.apply plan=${jid}`;
}
