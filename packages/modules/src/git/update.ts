import { BrineError, compileGlob, dict } from '@brine/core';
import { cannot, type Plan } from '@brine/functions';
import { planActions } from './actions';
import { updateSubmodules, type Checkout } from './checkout';
import type { LatestArguments } from './latest-parameters';
import { localRefs, namesUnder, noSuchRevision, taggedCommit, type Goal, type Refs } from './refs';
import type { Git } from './repository';
import { hasStaleSubmodules, pointRemote, readConfig, standingOf, transition } from './standing';
import type { Action, Config, Standing } from './standing';

interface Local extends Standing {
  readonly refs: Refs;
}

/** The plan of `git.latest` for a checkout that exists. */
export async function planUpdate(
  checkout: Checkout,
  { goal, refs }: { goal: Goal | undefined; refs: Refs },
  args: LatestArguments,
): Promise<Plan> {
  const { look, url } = checkout;
  const local = { ...(await standingOf(look)), refs: await localRefs(look) };
  const config = await readConfig(look, '--local');
  const pointing = pointRemote(config, args.remote, url);
  if (!goal)
    return local.head ? cannot('The repository is empty, and the checkout is not') : planActions(checkout, [pointing]);
  const isTagMoved = goal.kind === 'tag' && (taggedCommit(goal.rev, local.refs) ?? goal.commit) !== goal.commit;
  if (isTagMoved && !args.force_reset)
    return cannot(`The tag ${goal.rev} has moved in the repository; force_reset follows it`);

  const known = local.head?.startsWith(goal.commit) ? local.head : await look.commitOf(goal.commit);
  const { added, deleted } = tagChanges(local.refs, refs, args);
  const isFetchDue =
    known === undefined || added.length > 0 || isTagMoved || (known !== local.head && goal.kind !== 'commit');
  const refspecs = refspecsFor(goal, args);
  const findMoves = (git: Git): Promise<Action[]> => movesTo(goal, { local, known }, args, git);
  const moves = await (isFetchDue
    ? look.foreseeing(['--no-tags', '--', url, ...refspecs], findMoves)
    : findMoves(look));
  const isOnlyFetched = (known === undefined || isTagMoved) && moves.length === 0;
  const fetching: Action = {
    changes: dict({ new_tags: added.length > 0 ? added : undefined, fetched: isOnlyFetched ? goal.commit : undefined }),
    perform: (git) => git.run('fetch', '--no-tags', '--', args.remote, ...refspecs),
  };
  const isSubmoduleDue = args.submodules && (moves.length > 0 || (await hasStaleSubmodules(look)));
  const actions = [
    pointing,
    deleteTags(deleted),
    isFetchDue && fetching,
    ...moves,
    (args.update_head || moves.length > 0) && trackUpstream(config, args.branch ?? local.branch, goal, args.remote),
    isSubmoduleDue && {
      changes: dict({ submodules: moves.length === 0 ? 'updated' : undefined }),
      perform: updateSubmodules,
    },
  ];
  return planActions(checkout, actions, !isSubmoduleDue);
}

/** A branch follows the one that `rev` names, and none when that is a tag or a commit. */
export function trackUpstream(config: Config, branch: string | null, goal: Goal, remote: string): Action | undefined {
  if (branch === null || goal.kind === 'HEAD') return undefined;
  const [remoteKey, mergeKey] = [`branch.${branch}.remote`, `branch.${branch}.merge`];
  const merged = config.get(mergeKey)?.[0]?.replace('refs/heads/', '');
  const old = merged === undefined ? null : `${config.get(remoteKey)?.[0] ?? ''}/${merged}`;
  const upstream = transition(old, goal.kind === 'branch' ? `${remote}/${goal.rev}` : null);
  const perform = async (git: Git): Promise<unknown> => {
    if (goal.kind !== 'branch') return git.run('branch', '--unset-upstream', branch);
    await git.run('config', '--local', '--replace-all', remoteKey, remote);
    return git.run('config', '--local', '--replace-all', mergeKey, `refs/heads/${goal.rev}`);
  };
  return upstream && { changes: dict({ upstream }), perform };
}

/** What takes the checkout to the goal. It throws where that would lose work which the state does not give up. */
async function movesTo(
  goal: Goal,
  { local, known }: { local: Local; known: string | undefined },
  args: LatestArguments,
  look: Git,
): Promise<Action[]> {
  const commit = known ?? (await look.commitOf(goal.commit));
  if (commit === undefined) throw noSuchRevision(goal.rev);
  const { branch, force_reset, force_checkout } = args;
  const isSwitch = branch !== undefined && branch !== local.branch;
  const base = isSwitch ? (local.refs.get(`refs/heads/${branch}`) ?? commit) : local.head;
  if (!isSwitch && (base === commit ? !(local.isDirty && force_reset === true) : !args.update_head)) return [];
  if (isSwitch && local.isDirty && !force_checkout)
    throw new BrineError('The checkout has uncommitted changes; force_checkout discards them');

  const isForward = base === null || (await look.attempt('merge-base', '--is-ancestor', base, commit)).status === 0;
  const isForced = !isForward || (local.isDirty && !isSwitch);
  if (isForced && !force_reset) {
    const loss = isForward
      ? 'has uncommitted changes'
      : `has commits that ${goal.rev} lacks, so this is not a fast-forward`;
    throw new BrineError(`The checkout ${loss}; force_reset discards them`);
  }
  const changes = dict({
    'local branch': isSwitch ? transition(local.branch, branch) : undefined,
    'forced update': isForced || undefined,
    revision: transition(local.head, commit),
  });
  const perform = async (git: Git): Promise<void> => {
    if (isSwitch)
      await git.run('checkout', '--quiet', ...(force_checkout ? ['--force'] : []), '-B', branch, commit, '--');
    else await git.run(...(isForced ? ['reset', '--hard', commit, '--'] : ['merge', '--ff-only', commit]));
    const { head } = await standingOf(git);
    if (head !== commit) throw new BrineError(`The checkout is at ${head ?? 'no commit'}, and not at ${commit}`);
  };
  return [{ changes, perform }];
}

/** The goal's own ref is always among them. */
function refspecsFor({ kind, rev }: Goal, args: LatestArguments): string[] {
  const isWhole = args.depth === undefined;
  const branches = [...(isWhole ? [args.refspec_branch] : []), ...(kind === 'branch' ? [rev] : [])];
  const tags = [...(isWhole && args.fetch_tags ? [args.refspec_tag] : []), ...(kind === 'tag' ? [rev] : [])];
  return [
    ...(kind === 'HEAD' ? ['HEAD'] : []),
    ...branches.map((name) => `${args.force_fetch ? '+' : ''}refs/heads/${name}:refs/remotes/${args.remote}/${name}`),
    ...tags.map((name) => `+refs/tags/${name}:refs/tags/${name}`),
  ];
}

function tagChanges(ours: Refs, theirs: Refs, args: LatestArguments): { added: string[]; deleted: string[] } {
  const lacking = (refs: Refs, other: Refs) =>
    namesUnder('refs/tags/', other).filter((tag) => !refs.has(`refs/tags/${tag}`));
  const followsTags = args.fetch_tags && args.depth === undefined;
  return {
    added: followsTags ? lacking(ours, theirs).filter(compileGlob(args.refspec_tag)) : [],
    deleted: args.sync_tags ? lacking(theirs, ours) : [],
  };
}

function deleteTags(tags: string[]): Action | undefined {
  if (tags.length === 0) return undefined;
  return { changes: dict({ deleted_tags: tags }), perform: (git) => git.run('tag', '--delete', '--', ...tags) };
}
