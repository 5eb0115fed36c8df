import { BrineError } from '@brine/core';
import { failureOf, type Git } from './repository';

/** Each ref's object. What an annotated tag leads to is under its name with `^{}` after it. */
export type Refs = ReadonlyMap<string, string>;

/** What a `rev` names in a remote repository. */
export interface Goal {
  readonly kind: 'HEAD' | 'branch' | 'tag' | 'commit';
  readonly rev: string;
  /** For the kind `commit` it may be abbreviated, and need not exist. */
  readonly commit: string;
}

export async function remoteRefs(git: Git, url: string, ...patterns: string[]): Promise<Refs> {
  return parseRefs(await git.run('ls-remote', '--', url, ...patterns));
}

export function branchesAndTags(git: Git, url: string): Promise<Refs> {
  return remoteRefs(git, url, 'HEAD', 'refs/heads/*', 'refs/tags/*');
}

export async function localRefs(git: Git): Promise<Refs> {
  const answer = await git.attempt('show-ref', '--head', '--dereference');
  if (answer.status > 1) throw failureOf(answer);
  return parseRefs(answer.stdout);
}

export function namesUnder(prefix: string, refs: Refs): string[] {
  return [...refs.keys()]
    .filter((ref) => ref.startsWith(prefix) && !ref.endsWith('^{}'))
    .map((ref) => ref.slice(prefix.length));
}

export function taggedCommit(tag: string, refs: Refs): string | undefined {
  return refs.get(`refs/tags/${tag}^{}`) ?? refs.get(`refs/tags/${tag}`);
}

export function isCommitId(rev: string): boolean {
  return /^[0-9a-f]{4,64}$/i.test(rev);
}

/** Undefined for the HEAD of a repository that is empty. */
export function goalOf(rev: string, refs: Refs): Goal | undefined {
  const [head, branch, tag] = [refs.get('HEAD'), refs.get(`refs/heads/${rev}`), taggedCommit(rev, refs)];
  if (rev === 'HEAD' && head !== undefined) return { kind: 'HEAD', rev, commit: head };
  if (rev === 'HEAD' && refs.size === 0) return undefined;
  if (branch !== undefined) return { kind: 'branch', rev, commit: branch };
  if (tag !== undefined) return { kind: 'tag', rev, commit: tag };
  if (isCommitId(rev)) return { kind: 'commit', rev, commit: rev.toLowerCase() };
  throw noSuchRevision(rev);
}

export function noSuchRevision(rev: string): BrineError {
  return new BrineError(`No revision matching '${rev}' exists in the remote repository`);
}

/** The commit's full id, or None while that is not known. */
export function foreseenCommit({ kind, commit }: Goal): string | null {
  return kind !== 'commit' || commit.length >= 40 ? commit : null;
}

function parseRefs(listing: string): Refs {
  const lines = listing.split('\n').filter((line) => line !== '');
  return new Map(
    lines.map((line) => {
      const [, object, ref] = /^([0-9a-f]{40,})\s(\S+)$/.exec(line) ?? [];
      // A listing that was cut short would make the rest look deleted.
      if (object === undefined || ref === undefined) throw new BrineError(`git's list of refs is not whole: ${line}`);
      return [ref, object];
    }),
  );
}
