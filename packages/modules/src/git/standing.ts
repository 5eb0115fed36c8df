import { dict, maskPasswords, type Dict } from '@brine/core';
import { failureOf, type Git } from './repository';

/** Each key with its values, in order. Sections and variables are in lower case, as git prints them. */
export type Config = ReadonlyMap<string, readonly string[]>;

export type Scope = '--global' | '--local';

export async function readConfig(git: Git, scope: Scope): Promise<Config> {
  // Unlike --list, this takes a file that does not exist for an empty one.
  const answer = await git.attempt('config', scope, '--null', '--get-regexp', '.');
  if (answer.status > 1) throw failureOf(answer);
  const config = new Map<string, string[]>();
  for (const [, key = '', value = ''] of answer.stdout.matchAll(/([^\n\0]+)\n?([^\0]*)\0/g))
    config.set(key, [...(config.get(key) ?? []), value]);
  return config;
}

/** Where a checkout stands. */
export interface Standing {
  /** None before the first commit. */
  readonly head: string | null;
  /** None when HEAD is detached. */
  readonly branch: string | null;
  /** Whether tracked files have uncommitted changes. */
  readonly isDirty: boolean;
}

export async function standingOf(git: Git): Promise<Standing> {
  const status = await git.run('status', '--porcelain=v2', '--branch', '--untracked-files=no', '--ignore-submodules');
  return {
    head: /^# branch\.oid (\w+)$/m.exec(status)?.[1] ?? null,
    branch: /^# branch\.head (?!\(detached\)$)(.+)$/m.exec(status)?.[1] ?? null,
    isDirty: /^[12u] /m.test(status),
  };
}

export async function hasStaleSubmodules(git: Git): Promise<boolean> {
  return /^[-+]/m.test(await git.run('submodule', 'status', '--recursive'));
}

/** The old and the new value, if they differ. */
export function transition(old: string | null, next: string | null): Dict | undefined {
  return old === next ? undefined : dict({ old: old && maskPasswords(old), new: next && maskPasswords(next) });
}

/** Something to do in a repository, and what it adds to a state's changes. */
export interface Action {
  readonly changes: Dict;
  readonly perform: (git: Git) => Promise<unknown>;
}

export function pointRemote(config: Config, remote: string, url: string): Action | undefined {
  const old = config.get(`remote.${remote}.url`)?.[0] ?? null;
  if (old === url) return undefined;
  return {
    changes: dict({ [`remotes/${remote}`]: transition(old, url) }),
    perform: (git) => git.run('remote', old === null ? 'add' : 'set-url', '--', remote, url),
  };
}
