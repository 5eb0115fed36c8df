import { BrineError, endsWithin, type Dict } from '@brine/core';
import { parseTarget, type MineQuery, type Target } from '@brine/target';

const TIME_LIMIT_SECONDS = 1;

/** A minion or a user of the API chose the target, and the master has only one thread to match it on. */
export function inTime<Result>(match: () => Result): Result {
  const results: Result[] = [];
  endsWithin(TIME_LIMIT_SECONDS, () => results.push(match()));
  for (const result of results) return result;
  throw new BrineError(`the target takes more than ${TIME_LIMIT_SECONDS} second to match`);
}

/** With patterns, a minion could spell out another's pillar letter by letter. */
export function parseMinionTarget(
  { expression, type }: Pick<MineQuery, 'expression' | 'type'>,
  nodegroups: Dict,
): Target {
  return withExactPillar(parseTarget(expression, { type, nodegroups }));
}

function withExactPillar(target: Target): Target {
  if (target.kind === 'data') return target.source === 'pillar' ? { ...target, syntax: 'exact' } : target;
  if (target.kind === 'not') return { ...target, operand: withExactPillar(target.operand) };
  return 'operands' in target ? { ...target, operands: target.operands.map(withExactPillar) } : target;
}
