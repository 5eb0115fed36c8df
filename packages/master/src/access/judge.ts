import type { Call } from '@brine/core';
import { termsOf, type Target } from '@brine/target';
import { planOf, realRunOf } from '../fleet/plans';
import { inTime } from '../mine/targets';
import type { MasterParts } from '../runners/context';
import type { MinionTest, Permit } from './permit';
import { probesPillar } from './pillar-probes';

const MOST_NAMED = 5;
const REVEAL_PILLAR = { fun: 'pillar.items', args: [], kwargs: new Map([['reveal', true]]) };
/**
 * The runners that act, and yet do nothing of their caller's choosing beyond the caller's rights. An orchestration, by
 * contrast, can apply any SLS to the master's own host, and an event can set off any reaction.
 */
const CONFINED_RUNNERS = ['jobs.cancel', 'state.drift', 'fileserver.update', 'git_pillar.update'];

type Parts = Pick<MasterParts, 'store' | 'plans'>;

export function assertMayTarget(permit: Permit, target: Target, { roster, settings }: MasterParts): void {
  // Targets test real values, secret or not.
  if (probesPillar(target, settings.nodegroups) && !permit.mayDoAnything && !permit.mayCallEverywhere(REVEAL_PILLAR)) {
    permit.refuse('use a wildcard or a regex on pillar, without the right to reveal pillar.items on every minion');
  }
  // Each term by itself, since `manage.explain` also tries those that the others make needless.
  inTime(() => termsOf(target).map((term) => roster.select(term)));
}

export function assertMayCall(permit: Permit, kind: 'runner' | 'wheel', call: Call, acts: boolean): void {
  if (!permit.mayCallOnMaster(kind, call)) {
    permit.refuse(`call the ${kind} function ${call.fun} without a right such as @${call.fun.replace(/\..*/s, '')}`);
  }
  const isUnconfined = acts && !CONFINED_RUNNERS.includes(call.fun);
  if (isUnconfined && !permit.mayDoAnything && !permit.namesRunner(call)) {
    permit.refuse(`call ${call.fun}, which acts as the master itself, without a right that names it`);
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
