import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { dict } from '@brine/core';
import { alreadyRight, cannot, defineState, flag, optional, required, text } from '@brine/functions';
import type { Arguments, Plan, PlanContext } from '@brine/functions';
import { folderResource } from '../file/folders';
import { absolutePath, entryAt, targetAt } from '../host/paths';
import { readSystemFile } from '../host/query';
import { onceThere } from '../plans';
import { planActions } from './actions';
import { checkoutOf, isRepository, missingForGit, newClone, occupantsOf, planClone, unlessReachable } from './checkout';
import { checkoutParameters, operand, REFUSED_BY_GIT, user } from './parameters';
import { branchesAndTags, localRefs, noSuchRevision, taggedCommit } from './refs';
import { Git } from './repository';
import { standingOf, transition } from './standing';

export const initParameters = {
  template: optional(text, 'The folder of templates for a new repository.'),
  separate_git_dir: optional(text, 'Where the repository goes, in place of .git.'),
  shared: optional(text, "Who else may write to it, as for git init's --shared."),
};

export function initOptions({
  bare,
  template,
  separate_git_dir,
  shared,
}: Arguments<typeof initParameters> & { bare: boolean }): string[] {
  const valued = Object.entries({ template, 'separate-git-dir': separate_git_dir, shared: shared?.toLowerCase() });
  // YAML reads 0660 as a number, which loses the zero that makes it a mode for git.
  const given = valued.flatMap(([name, value]) => (value ? [`--${name}=${value.replace(/^(?=[0-7]{3}$)/, '0')}`] : []));
  return [...(bare ? ['--bare'] : []), ...given];
}

export const present = defineState({
  name: 'git.present',
  summary: 'Keeps a repository in existence, and makes an empty one where there is none.',
  parameters: {
    name: required(text, 'The path of the repository.'),
    force: optional(flag, 'Whether to empty a folder that is not a repository.', false),
    bare: optional(flag, 'Whether it has no working tree.', true),
    ...initParameters,
    user,
  },
  refuses: REFUSED_BY_GIT,
  async plan(args, context) {
    const path = await absolutePath(args.name);
    if (isRepository(path, args.bare)) return alreadyRight(`Repository ${path} is present`);
    context.foresight.relyOn(path);
    if (entryAt(path) && !targetAt(path)?.isDirectory()) return cannot(`${path} exists and is not a folder`);
    const isForced = occupantsOf(path, args.force, 'force').length > 0;
    const changes = dict({ 'forced init': isForced || undefined, new: args.name });
    const kind = args.bare ? 'bare repository' : 'repository';
    return onceThere(await missingForGit(args.user, context), {
      kind: 'change',
      comment: `New ${kind} would be created`,
      changes,
      creates: [folderResource(path)],
      hasUnknownEffects: true,
      async apply() {
        if (isForced) for (const name of readdirSync(path)) await rm(join(path, name), { recursive: true });
        await new Git({ user: args.user }, context).run('init', ...initOptions(args), '--', path);
        return { result: true, comment: `Initialized ${kind} in ${path}`, changes };
      },
    });
  },
});

const clonedParameters = { ...checkoutParameters, branch: optional(operand, 'The branch to be on.') };

export const cloned = defineState({
  name: 'git.cloned',
  summary: 'Keeps a clone in existence and on a branch, and never updates it.',
  parameters: clonedParameters,
  refuses: REFUSED_BY_GIT,
  plan: planCloned,
});

async function planCloned(args: Arguments<typeof clonedParameters>, context: PlanContext): Promise<Plan> {
  const checkout = await checkoutOf(args, context);
  const { target, look } = checkout;
  const { branch } = args;
  const exists = isRepository(target);
  const right = alreadyRight(`Repository already exists at ${target}`);
  if (exists && (!branch || readSystemFile(join(target, '.git/HEAD')) === `ref: refs/heads/${branch}`)) return right;
  const waiting = await unlessReachable(checkout, args, exists ? dict({ branch: null }) : newClone(checkout), context);
  if (waiting) return waiting;
  if (!exists) {
    const refs = await branchesAndTags(look, checkout.url);
    if (branch && !refs.has(`refs/heads/${branch}`) && !taggedCommit(branch, refs)) throw noSuchRevision(branch);
    return planClone(checkout, {
      options: branch ? [`--branch=${branch}`] : [],
      isForced: false,
      cloned: newClone(checkout),
    });
  }
  const [standing, refs] = [await standingOf(look), await localRefs(look)];
  if (!branch || standing.branch === branch) return right;
  const isBranch = refs.has(`refs/heads/${branch}`) || refs.has(`refs/remotes/origin/${branch}`);
  const tagged = taggedCommit(branch, refs);
  if (!isBranch && tagged === undefined) return cannot(`The clone at ${target} has no branch ${branch}`);
  if (!isBranch && tagged === standing.head) return right;
  const changes = dict({ branch: transition(standing.branch ?? 'HEAD', branch) });
  return planActions(
    checkout,
    [{ changes, perform: (git) => git.run('checkout', '--quiet', branch, '--') }],
    !standing.isDirty,
  );
}
