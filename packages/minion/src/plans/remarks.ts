import { isList, isTruthy, type StateResult } from '@brine/core';
import { isUnrendered } from './differences';
import type { Findings } from './record';

const LEFT_OPEN = 'The plan left the outcome of this state unknown, so any was allowed';
const UNRENDERED = 'The plan left this delayed state unknown, so it was not reviewed';
const UNFORESEEN = 'The plan did not foresee this change: the state would have made none before the run began';

/** Adds a warning to each result of a planned run that the dry run did not vouch for. */
export function remarksOn({ predictions }: Findings): (result: StateResult) => void {
  const unrendered = new Set<string>();
  const remarkOn = (result: StateResult): string | undefined => {
    if (isUnrendered(result, predictions, unrendered)) {
      unrendered.add(result.key);
      return UNRENDERED;
    }
    const [fate] = predictions.get(result.key) ?? [];
    if (fate === 'uncertain') return LEFT_OPEN;
    const hasChanged = isTruthy(result.fields.get('changes') ?? null);
    return hasChanged && (fate === undefined || fate === 'fail') ? UNFORESEEN : undefined;
  };
  return (result) => {
    const [remark, earlier] = [remarkOn(result), result.fields.get('warnings') ?? []];
    if (remark !== undefined && isList(earlier)) result.fields.set('warnings', [...earlier, remark]);
  };
}
