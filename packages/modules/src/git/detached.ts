import { BrineError, dict } from '@brine/core';
import { defineState, flag, optional, required, type Arguments, type Plan } from '@brine/functions';
import { planActions } from './actions';
import { checkoutOf, isRepository, planClone, unlessReachable, updateSubmodules, type Checkout } from './checkout';
import { checkoutParameters, operand, REFUSED_BY_GIT, updatingParameters } from './parameters';
import { branchesAndTags, foreseenCommit, goalOf, isCommitId, noSuchRevision, type Goal } from './refs';
import type { Git } from './repository';
import { hasStaleSubmodules, pointRemote, readConfig, standingOf, transition, type Action } from './standing';

const parameters = {
  ...checkoutParameters,
  rev: required(operand, 'The branch, tag or commit to be at.'),
  ...updatingParameters,
  fetch_remote: optional(flag, 'Whether to ask the repository, or to go by what the checkout has.', true),
  hard_reset: optional(flag, 'Whether to discard uncommitted changes.', false),
};

type DetachedArguments = Arguments<typeof parameters>;

export const detached = defineState({
  name: 'git.detached',
  summary: 'Keeps a checkout at one commit, and on no branch.',
  parameters,
  refuses: REFUSED_BY_GIT,
  async plan(args, context) {
    const checkout = await checkoutOf(args, context);
    const waiting = await unlessReachable(checkout, args, dict({ HEAD: null }), context);
    return waiting ?? (isRepository(checkout.target) ? planExisting(checkout, args) : planNew(checkout, args));
  },
});

async function remoteGoal({ look, url }: Checkout, rev: string): Promise<Goal> {
  const goal = goalOf(rev, await branchesAndTags(look, url));
  if (!goal) throw noSuchRevision(rev);
  return goal;
}

async function commitFor(git: Git, { commit, rev }: Goal): Promise<string> {
  const found = await git.commitOf(commit);
  if (found === undefined) throw noSuchRevision(rev);
  return found;
}

async function planNew(checkout: Checkout, args: DetachedArguments): Promise<Plan> {
  const { git } = checkout;
  const goal = await remoteGoal(checkout, args.rev);
  const sequel = {
    foreseen: dict({ HEAD: dict({ old: null, new: foreseenCommit(goal) }) }),
    isCertain: goal.kind !== 'commit' && !args.submodules,
    async finish() {
      await git.run('checkout', '--quiet', '--detach', await commitFor(git, goal), '--');
      if (args.submodules) await updateSubmodules(git);
      return dict({ HEAD: transition(null, (await standingOf(git)).head) });
    },
  };
  return planClone(checkout, {
    options: [`--origin=${args.remote}`],
    isForced: args.force_clone,
    cloned: dict(),
    sequel,
  });
}

async function planExisting(checkout: Checkout, args: DetachedArguments): Promise<Plan> {
  const { look, url } = checkout;
  const { head, isDirty } = await standingOf(look);
  const { commit, fetching } = await findCommit(checkout, args);
  const isMove = commit !== head;
  const isReset = args.hard_reset && isDirty;
  const isSubmoduleDue = args.submodules && (isMove || (await hasStaleSubmodules(look)));
  const force = args.force_checkout ? ['--force'] : [];
  const actions: (Action | false | undefined)[] = [
    pointRemote(await readConfig(look, '--local'), args.remote, url),
    fetching,
    isReset && { changes: dict({ 'forced update': true }), perform: (git) => git.run('reset', '--hard', 'HEAD', '--') },
    isMove && {
      changes: dict({ HEAD: transition(head, commit) }),
      perform: (git) => git.run('checkout', '--quiet', '--detach', ...force, commit, '--'),
    },
    isSubmoduleDue && { changes: dict({ submodules: isMove ? undefined : 'updated' }), perform: updateSubmodules },
  ];
  const mayClash = isMove && isDirty && !isReset && !args.force_checkout;
  return planActions(checkout, actions, !mayClash && !isSubmoduleDue);
}

/** A commit that the checkout has needs no repository. */
async function findCommit(checkout: Checkout, args: DetachedArguments): Promise<{ commit: string; fetching?: Action }> {
  const { look, url } = checkout;
  const { rev, remote } = args;
  const own = async () => (await look.commitOf(`refs/remotes/${remote}/${rev}`)) ?? look.commitOf(rev);
  const atHand = isCommitId(rev) || !args.fetch_remote ? await own() : undefined;
  if (atHand !== undefined) return { commit: atHand };
  if (!args.fetch_remote) throw new BrineError(`The checkout has no revision '${rev}', and fetch_remote is False`);
  const goal = await remoteGoal(checkout, rev);
  const known = await look.commitOf(goal.commit);
  if (known !== undefined) return { commit: known };
  const refspecs = [`+refs/heads/*:refs/remotes/${remote}/*`, '+refs/tags/*:refs/tags/*'];
  const commit =
    goal.kind === 'commit'
      ? await look.foreseeing(['--', url, ...refspecs], (git) => commitFor(git, goal))
      : goal.commit;
  return { commit, fetching: { changes: dict(), perform: (git) => git.run('fetch', '--', remote, ...refspecs) } };
}
