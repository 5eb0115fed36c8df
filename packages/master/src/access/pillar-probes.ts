import { isGlob, str, type Dict } from '@brine/core';
import { parseTarget, termsOf, type Target } from '@brine/target';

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
  return termsOf(target).flatMap((term) => {
    if (term.kind !== 'data' || term.source !== 'pillar') return [];
    const { syntax, delimiter, expression } = term;
    const isPattern = syntax === 'regex' || (syntax === 'glob' && isGlob(expression));
    return isPattern ? `${syntax} ${delimiter} ${expression}` : [];
  });
}

function patternsOfGroup(name: string, nodegroups: Dict): string[] {
  try {
    return patternsIn(parseTarget(name, { type: 'nodegroup', nodegroups }));
  } catch {
    // Whoever names that group hears what is wrong with it.
    return [];
  }
}
