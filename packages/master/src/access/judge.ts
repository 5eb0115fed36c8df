import type { Call, Dict } from '@brine/core';
import type { Target } from '@brine/target';
import { planOf, realRunOf } from '../fleet/plans';
import type { MasterParts } from '../runners/context';
import type { MinionTest, Permit } from './permit';
import { probesPillar } from './pillar-probes';

const MOST_NAMED = 5;
const READ_PILLAR = { fun: 'pillar.items', args: [], kwargs: new Map() };

type Parts = Pick<MasterParts, 'store' | 'plans'>;

export function assertMayTarget(permit: Permit, target: Target, nodegroups: Dict): void {
  if (probesPillar(target, nodegroups) && !permit.mayCallEverywhere(READ_PILLAR)) {
    permit.refuse('use a wildcard or a regex on pillar, without the right to pillar.items on every minion');
  }
}

/** Throws unless the user may make every one of the calls on every one of the minions. */
export async function assertMayRun(
  permit: Permit,
  calls: readonly Call[],
  minions: readonly string[],
  parts: Parts,
): Promise<void> {
  for (const call of calls) {
    const plan = planOf(call);
    const isAllowed = plan === undefined ? permit.whereAllowed(call) : await whereApplicable(permit, call, plan, parts);
    const what = `call ${call.fun}${describeArguments(call)}`;
    if (!isAllowed) permit.refuse(what);
    const denied = minions.filter((id) => !isAllowed(id));
    if (denied.length > 0) permit.refuse(`${what} on ${describeMinions(denied, permit)}`);
  }
}

/**
 * A plan runs what its dry run asked for, whatever function applies it, and its minion refuses other arguments.
 * So the user must see the dry run, and have a
 * right either to that run for real or to `plan=` by name.
 */
async function whereApplicable(
  permit: Permit,
  call: Call,
  jid: string,
  { store, plans }: Parts,
): Promise<MinionTest | undefined> {
  const dryRun = await store.job(jid);
  // This says why there is no such plan.
  if (!dryRun) await plans.assertUsable([call], []);
  const isSeen = dryRun && permit.whereSeen(dryRun);
  if (!isSeen) return undefined;
  const forReal = dryRun.calls.map((each) => permit.whereAllowed(realRunOf(each)));
  const byName = permit.whereAllowed(call);
  return (id) => isSeen(id) && (byName?.(id) === true || forReal.every((isAllowed) => isAllowed?.(id)));
}

/** Their values may be secret, and this is logged. */
function describeArguments({ args, kwargs }: Call): string {
  const names = [...kwargs.keys()].slice(0, MOST_NAMED).map((name) => `${name}=`);
  const parts = [...(args.length > 0 ? ['these arguments'] : []), ...names];
  return parts.length === 0 ? '' : ` with ${parts.join(', ')}`;
}

/** A minion to which the user has no right is not named to them. */
function describeMinions(denied: readonly string[], permit: Permit): string {
  const named = denied.filter(permit.seesMinion).slice(0, MOST_NAMED);
  if (named.length === 0) return 'every minion that the target matches';
  return `${named.join(', ')}${named.length < denied.length ? ' and others' : ''}`;
}
