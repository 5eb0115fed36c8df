import { BrineError, compileGlob, isList, isTruthy, Pattern, PILLAR_ERRORS_KEY, type Dict } from '@brine/core';
import { compileDataMatch } from './data-match';
import { parseSubnet } from './subnet';
import type { DataTarget, Target } from './target';

/** Grains or pillar that are left out are unknown, which is not the same as empty. */
export interface TargetedMinion {
  readonly id: string;
  readonly grains?: Dict | undefined;
  readonly pillar?: Dict | undefined;
}

/** Gives undefined when the answer depends on what is unknown. */
export type Matcher = (minion: TargetedMinion) => boolean | undefined;

export function compileTarget(target: Target): Matcher {
  switch (target.kind) {
    case 'glob': {
      const matches = compileGlob(target.pattern);
      return ({ id }) => matches(id);
    }
    case 'regex': {
      const pattern = new Pattern(target.pattern);
      return ({ id }) => pattern.match(id) !== undefined;
    }
    case 'list': {
      const ids = new Set(target.ids);
      return ({ id }) => ids.has(id);
    }
    case 'subnet':
      return subnetMatcher(target.network);
    case 'data':
      return dataMatcher(target);
    case 'not':
      return negation(compileTarget(target.operand));
    case 'and':
    case 'or':
      return junction(target.operands.map(compileTarget), target.kind === 'or');
  }
}

function negation(operand: Matcher): Matcher {
  return (minion) => {
    const answer = operand(minion);
    return answer === undefined ? undefined : !answer;
  };
}

/** One `decisive` answer settles it, whatever else is unknown: true for `or`, false for `and`. */
function junction(operands: readonly Matcher[], decisive: boolean): Matcher {
  return (minion) => {
    let isUnknown = false;
    for (const operand of operands) {
      const answer = operand(minion);
      if (answer === decisive) return decisive;
      isUnknown ||= answer === undefined;
    }
    return isUnknown ? undefined : !decisive;
  };
}

function subnetMatcher(network: string): Matcher {
  const subnet = parseSubnet(network);
  if (!subnet) throw new BrineError(`the target '${network}' is not a subnet`);
  return ({ grains }) => {
    if (!grains) return undefined;
    const addresses = grains.get(subnet.grain);
    return (isList(addresses) ? addresses : [addresses]).some((one) => typeof one === 'string' && subnet.contains(one));
  };
}

function dataMatcher(target: DataTarget): Matcher {
  const [matches, takesAnyLinux] = [compileDataMatch(target), meansAnyLinux(target)];
  return (minion) => {
    const data = minion[target.source];
    if (!data) return undefined;
    if (matches(data) || (takesAnyLinux && data.get('kernel') === 'Linux')) return true;
    // What failed to render may have held the key, and `not I@role:db` must not then reach a database.
    return target.source === 'pillar' && isTruthy(data.get(PILLAR_ERRORS_KEY) ?? null) ? undefined : false;
  };
}

/** The `os` grain names the distribution, as trees expect, and yet `os:linux` has only one sensible meaning. */
export function meansAnyLinux({ source, syntax, expression, delimiter }: DataTarget): boolean {
  return source === 'grains' && syntax === 'glob' && expression.toLowerCase() === `os${delimiter}linux`;
}
