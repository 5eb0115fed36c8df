import type { GitfsRemote } from '@brine/config';
import { compareText, matchesGlobOrRegex } from '@brine/core';
import type { MountedFiles, Mounts } from '../roots/mounts';
import { CommitFiles } from './commit-files';
import type { ObjectFolder } from './objects';
import { commitAmong, keyOf, namesOfType, neverFetched, type Ref, type Refs, type Snapshot } from './refs';

/** The environments of `gitfs_remotes` in one snapshot, by Salt's rules. */
export class GitfsMounts implements Mounts {
  readonly environments: readonly string[];
  readonly #remotes: readonly { readonly remote: GitfsRemote; readonly refs: Refs | undefined }[];
  readonly #mounts = new Map<string, readonly MountedFiles[] | undefined>();

  constructor(
    remotes: readonly GitfsRemote[],
    snapshot: Snapshot,
    private readonly objects: ObjectFolder,
    readonly comeFirst: boolean,
  ) {
    this.#remotes = remotes.map((remote) => ({ remote, refs: snapshot[keyOf(remote.repository)] }));
    const names = this.#remotes.flatMap(({ remote, refs = {} }) => environmentsOf(remote, refs));
    this.environments = [...new Set(names)].sort(compareText);
    for (const name of this.environments) this.#mounts.set(name, undefined);
  }

  of(saltenv: string): readonly MountedFiles[] {
    const known = this.#mounts.get(saltenv);
    if (known) return known;
    const isListed = this.#mounts.has(saltenv);
    const mounts = this.#remotes.flatMap(({ remote, refs }) => {
      // Any environment might have had a top file or a state from it.
      if (!refs) throw neverFetched(remote.repository);
      if (!isExposed(remote, saltenv) || (!isListed && remote.fallback === undefined)) return [];
      const ref = refFor(remote, saltenv);
      const commit = ref && commitAmong(refs, [ref, remote.fallback], remote.refTypes);
      return commit ? [new CommitFiles(this.objects, commit, remote.saltenvs.get(saltenv) ?? remote)] : [];
    });
    // Minions can ask for any name, so only these are kept.
    if (isListed) this.#mounts.set(saltenv, mounts);
    return mounts;
  }
}

/** Those among a repository's branches and tags that the remote can serve, and the commits that it names. */
export function refsForGitfs(remote: GitfsRemote, all: readonly Ref[]): Ref[] {
  const { base, fallback, allSaltenvs, saltenvs, mapsRefs, refTypes } = remote;
  const named = [base, fallback, allSaltenvs, ...Array.from(saltenvs.values(), ({ ref }) => ref)];
  const commits = named.flatMap((name): Ref[] => (name && /^[0-9a-f]{4,}$/i.test(name) ? [{ type: 'sha', name }] : []));
  return [...all, ...commits].filter(
    ({ type, name }) => refTypes.includes(type) && (named.includes(name) || (mapsRefs && isExposed(remote, name))),
  );
}

export function lackOfBase(remote: GitfsRemote, refs: Refs, objects: ObjectFolder): string | undefined {
  if (!isExposed(remote, 'base')) return undefined;
  const [ref = '', placement] = [refFor(remote, 'base'), remote.saltenvs.get('base') ?? remote];
  const commit = commitAmong(refs, [ref, remote.fallback], remote.refTypes);
  // A copy that has been lost is reported by whatever reads it.
  if (commit && (!objects.has(commit) || new CommitFiles(objects, commit, placement).hasRoot)) return undefined;
  const lacking = commit ? `folder ${placement.root} in '${ref}'` : `'${ref}'`;
  return `the git remote ${remote.repository.url} has no ${lacking}, so it gives nothing to the environment base`;
}

function environmentsOf(remote: GitfsRemote, refs: Refs): string[] {
  const { base, mapsRefs, refTypes, saltenvs } = remote;
  const mapped = [...saltenvs].filter(([, { ref }]) => ref !== undefined);
  const ofRefs = refTypes.flatMap((type) =>
    namesOfType(refs, type).flatMap((name) => {
      if (mapped.some(([, { ref }]) => ref === name)) return [];
      return name === base ? ['base'] : mapsRefs && type !== 'sha' ? [name] : [];
    }),
  );
  return [...ofRefs, ...mapped.map(([name]) => name)].filter((name) => isExposed(remote, name));
}

function refFor({ allSaltenvs, base, saltenvs, mapsRefs }: GitfsRemote, saltenv: string): string | undefined {
  if (allSaltenvs !== undefined) return allSaltenvs;
  return saltenv === 'base' ? base : (saltenvs.get(saltenv)?.ref ?? (mapsRefs ? saltenv : undefined));
}

function isExposed({ whitelist, blacklist }: GitfsRemote, saltenv: string): boolean {
  const matches = (expression: string): boolean => matchesGlobOrRegex(expression, saltenv);
  return !blacklist.some(matches) && (whitelist.length === 0 || whitelist.some(matches));
}
