import { isGlob, str, type Dict } from '@brine/core';
import { parseTarget, type Target } from '@brine/target';

/**
 * Whether a target tries a pattern on pillar. Asking `I@db:password:a*` and so on would spell out a value of any minion,
 * even if every such job were refused. The terms of a nodegroup are the operator's, and do not count.
 */
export function probesPillar(target: Target, nodegroups: Dict): boolean {
  const patterns = patternsIn(target);
  if (patterns.length === 0) return false;
  const operators = [...nodegroups.keys()].flatMap((name) => patternsOfGroup(str(name), nodegroups));
  return patterns.some((pattern) => !operators.includes(pattern));
}

function patternsIn(target: Target): string[] {
  if (target.kind === 'not') return patternsIn(target.operand);
  if (target.kind === 'and' || target.kind === 'or') return target.operands.flatMap(patternsIn);
  if (target.kind !== 'data' || target.source !== 'pillar') return [];
  const { syntax, delimiter, expression } = target;
  return syntax === 'regex' || (syntax === 'glob' && isGlob(expression))
    ? [`${syntax} ${delimiter} ${expression}`]
    : [];
}

function patternsOfGroup(name: string, nodegroups: Dict): string[] {
  try {
    return patternsIn(parseTarget(name, { type: 'nodegroup', nodegroups }));
  } catch {
    // Whoever names that group hears what is wrong with it.
    return [];
  }
}
