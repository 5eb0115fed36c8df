import type { PillarRemote, TreeSettings } from '@brine/config';
import { BrineError } from '@brine/core';
import type { MountedFiles } from '../roots/mounts';
import { ANY_ENVIRONMENT } from '../roots/root-folders';
import { CommitFiles } from './commit-files';
import type { ObjectFolder } from './objects';
import { commitAmong, keyOf, neverFetched, type Ref, type Snapshot } from './refs';

export type WantedEnvironments = Pick<TreeSettings, 'pillarenv' | 'saltenv'>;

/** A tree with a top file of its own. */
export interface PillarTree {
  readonly saltenv: string;
  readonly mounts: readonly MountedFiles[];
}

/** The trees that the remotes of one `git` in `ext_pillar` give to a minion, in the order of merging. */
export function pillarTrees(
  remotes: readonly PillarRemote[],
  wanted: WantedEnvironments,
  { snapshot, objects, includes }: { snapshot: Snapshot; objects: ObjectFolder; includes: boolean },
): PillarTree[] {
  const trees = remotes.flatMap((remote) => {
    const saltenv = environmentOf(remote, wanted);
    const files = (wanted.pillarenv ?? saltenv) === saltenv && filesOf(remote, wanted, snapshot, objects);
    return files ? [{ saltenv, files, isMounted: remote.mountpoint !== '' }] : [];
  });
  return trees
    .filter(({ isMounted }) => !isMounted)
    .map((own) => {
      const others = includes ? trees.filter((other) => other !== own && other.saltenv === own.saltenv) : [];
      return { saltenv: own.saltenv, mounts: [own, ...others].map(({ files }) => files) };
    });
}

export function refsForPillar({ branch, allSaltenvs, fallback }: PillarRemote, all: readonly Ref[]): readonly Ref[] {
  const only = branch === ANY_ENVIRONMENT ? allSaltenvs : branch;
  return only === undefined ? all : all.filter(({ name }) => name === only || name === fallback);
}

function askedFor({ pillarenv, saltenv }: WantedEnvironments): string {
  return pillarenv ?? saltenv ?? 'base';
}

function refFor({ branch, allSaltenvs, base }: PillarRemote, wanted: WantedEnvironments): string {
  if (branch !== ANY_ENVIRONMENT) return branch;
  return allSaltenvs ?? (askedFor(wanted) === 'base' ? base : askedFor(wanted));
}

function environmentOf(remote: PillarRemote, wanted: WantedEnvironments): string {
  const { branch, allSaltenvs, base, env } = remote;
  if (branch === ANY_ENVIRONMENT && allSaltenvs !== undefined) return askedFor(wanted);
  if (env === ANY_ENVIRONMENT) return wanted.pillarenv ?? wanted.saltenv ?? base;
  const ref = refFor(remote, wanted);
  return env ?? (ref === base ? 'base' : ref);
}

/** A ref that the settings name must exist. One that only a minion names need not be in every repository. */
function filesOf(
  remote: PillarRemote,
  wanted: WantedEnvironments,
  snapshot: Snapshot,
  objects: ObjectFolder,
): CommitFiles | undefined {
  const { repository, branch, base, allSaltenvs, fallback, root } = remote;
  const refs = snapshot[keyOf(repository)];
  if (!refs) throw neverFetched(repository);
  const ref = refFor(remote, wanted);
  const commit = commitAmong(refs, [ref, fallback], ['branch', 'tag']);
  if (commit === undefined) {
    if (![branch, base, allSaltenvs].includes(ref)) return undefined;
    throw new BrineError(`the git remote ${repository.url} has no branch or tag '${ref}'`);
  }
  const files = new CommitFiles(objects, commit, remote);
  if (!files.hasRoot) throw new BrineError(`'${ref}' of the git remote ${repository.url} has no folder ${root}`);
  return files;
}
