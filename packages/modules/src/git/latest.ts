import { dict, type Dict } from '@brine/core';
import { cannot, defineState, type Plan } from '@brine/functions';
import { planActions } from './actions';
import {
  checkoutOf,
  isRepository,
  newClone,
  planClone,
  unlessReachable,
  updateSubmodules,
  type Checkout,
} from './checkout';
import { latestParameters, type LatestArguments } from './latest-parameters';
import { REFUSED_BY_GIT } from './parameters';
import { branchesAndTags, foreseenCommit, goalOf, localRefs, noSuchRevision, remoteRefs, type Goal } from './refs';
import { pointRemote, readConfig, standingOf, transition } from './standing';
import { planUpdate, trackUpstream } from './update';

export const latest = defineState({
  name: 'git.latest',
  summary: 'Keeps a checkout at the newest commit of a branch, or at a tag or commit.',
  parameters: latestParameters,
  refuses: REFUSED_BY_GIT,
  async plan(args, context) {
    const checkout = await checkoutOf(args, context);
    const isBare = args.bare || args.mirror;
    if (isBare && args.rev !== 'HEAD') return cannot('rev cannot be given with bare or mirror');
    const exists = isRepository(checkout.target, isBare);
    const waiting = await unlessReachable(
      checkout,
      args,
      exists ? dict({ revision: null }) : newClone(checkout),
      context,
    );
    if (waiting) return waiting;
    if (isBare) return exists ? planBareFetch(checkout, args) : planBareClone(checkout, args);

    const refs = await branchesAndTags(checkout.look, checkout.url);
    const goal = goalOf(args.rev, refs);
    if (args.depth !== undefined && goal?.kind === 'commit') return cannot('With depth, rev must be a branch or a tag');
    return exists ? planUpdate(checkout, { goal, refs }, args) : planNew(checkout, goal, args);
  },
});

function planNew(checkout: Checkout, goal: Goal | undefined, args: LatestArguments): Plan {
  const { remote, depth, rev, submodules, force_clone: isForced } = args;
  const shallow = depth === undefined ? [] : [`--depth=${depth}`, ...(rev === 'HEAD' ? [] : [`--branch=${rev}`])];
  const sequel = goal && {
    foreseen: dict({ revision: dict({ old: null, new: foreseenCommit(goal) }) }),
    isCertain: goal.kind !== 'commit' && !submodules,
    finish: () => settle(checkout, goal, args),
  };
  return planClone(checkout, {
    options: [`--origin=${remote}`, ...shallow],
    isForced,
    cloned: newClone(checkout),
    sequel,
  });
}

/** As in Salt, the branch that the clone starts on is moved to the goal, unless another is named. */
async function settle({ git }: Checkout, goal: Goal, args: LatestArguments): Promise<Dict> {
  const commit = await git.commitOf(goal.commit);
  if (commit === undefined) throw noSuchRevision(goal.rev);
  if (args.branch === undefined) await git.run('reset', '--quiet', '--hard', commit, '--');
  else await git.run('checkout', '--quiet', '-B', args.branch, commit, '--');
  const { head, branch } = await standingOf(git);
  await trackUpstream(await readConfig(git, '--local'), branch, goal, args.remote)?.perform(git);
  if (args.submodules) await updateSubmodules(git);
  return dict({ revision: transition(null, head) });
}

async function planBareClone(checkout: Checkout, { mirror, remote, force_clone }: LatestArguments): Promise<Plan> {
  const head = (await remoteRefs(checkout.look, checkout.url, 'HEAD')).get('HEAD') ?? null;
  const { git } = checkout;
  const finish = async (): Promise<Dict> => {
    if (remote !== 'origin') await git.run('remote', 'rename', 'origin', remote);
    return dict({ revision: transition(null, (await git.commitOf('HEAD')) ?? null) });
  };
  const sequel = { foreseen: dict({ revision: transition(null, head) }), isCertain: true, finish };
  return planClone(checkout, {
    options: [mirror ? '--mirror' : '--bare'],
    isForced: force_clone,
    cloned: newClone(checkout),
    sequel,
  });
}

async function planBareFetch(checkout: Checkout, { mirror, remote, force_fetch }: LatestArguments): Promise<Plan> {
  const { look, url } = checkout;
  const patterns = mirror ? ['refs/*'] : ['refs/heads/*', 'refs/tags/*'];
  const [theirs, ours] = [await remoteRefs(look, url, ...patterns), await localRefs(look)];
  const moved = [...theirs]
    .filter(([ref, object]) => !ref.endsWith('^{}') && ours.get(ref) !== object)
    .map(([ref]) => ref);
  const pointing = pointRemote(await readConfig(look, '--local'), remote, url);
  if (moved.length === 0) return planActions(checkout, [pointing]);
  const refspecs = patterns.map((pattern) => `${mirror || force_fetch ? '+' : ''}${pattern}:${pattern}`);
  const old = ours.get('HEAD') ?? null;
  const revision = transition(old, theirs.get((await look.attempt('symbolic-ref', 'HEAD')).stdout.trim()) ?? old);
  // Only to learn whether git would refuse it.
  if (!mirror && !force_fetch) await look.foreseeing(['--', url, ...refspecs], () => Promise.resolve());
  const changes = dict({ revision, refs: moved });
  return planActions(checkout, [pointing, { changes, perform: (git) => git.run('fetch', '--', remote, ...refspecs) }]);
}
