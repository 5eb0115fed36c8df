import type { GitRepository, RefType } from '@brine/config';
import { BrineError } from '@brine/core';
import { sha256 } from '../roots/hashes';

/** The commit of each ref of one repository, under names such as `branch:main` and `tag:v1`. */
export type Refs = Readonly<Partial<Record<string, string>>>;

/** The refs of each repository that has been fetched, by its key. */
export type Snapshot = Readonly<Partial<Record<string, Refs>>>;

export interface Ref {
  readonly type: RefType;
  readonly name: string;
}

/** Remotes with one key are fetched as one, so that states and pillar from one repository agree. */
export function keyOf({ url, refspecs }: GitRepository): string {
  return sha256(JSON.stringify([url, refspecs])).slice(0, 32);
}

export function labelOf({ type, name }: Ref): string {
  return `${type}:${name}`;
}

/** The commit of the first of `names` that exists, as the first of `types` that it can be. */
export function commitAmong(
  refs: Refs,
  names: readonly (string | undefined)[],
  types: readonly RefType[],
): string | undefined {
  const labels = names.flatMap((name) => (name === undefined ? [] : types.map((type) => labelOf({ type, name }))));
  return labels.map((label) => refs[label]).find((commit) => commit !== undefined);
}

export function namesOfType(refs: Refs, type: RefType): string[] {
  return Object.keys(refs).flatMap((label) => (label.startsWith(`${type}:`) ? [label.slice(type.length + 1)] : []));
}

export function neverFetched({ url }: GitRepository): BrineError {
  return new BrineError(`the git remote ${url} has never been fetched; the log says why`);
}
