import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { compareText, compileGlob, isGlob } from '@brine/core';
import { ifPresent } from './disk';

export type Roots = ReadonlyMap<string, readonly string[]>;

/** The environment that stands for every other. In its roots, the same word stands for the name asked for. */
export const ANY_ENVIRONMENT = '__env__';

/** Already as `resolve` would give it, which costs as much as looking at the disk. */
const PLAIN_PATH = /^(\/[^/.][^/]*)+$/;

/** Whether a name from outside can be one step of a path, and no more. */
export function isFolderName(name: string): boolean {
  return /^[^/\0]+$/.test(name) && name !== '.' && name !== '..';
}

/** The absolute folders of an environment as they are now, or undefined if there is no such environment. */
export function foldersOf(roots: Roots, saltenv: string): string[] | undefined {
  const own = roots.get(saltenv);
  if (own) return own.flatMap(expand);
  if (!isFolderName(saltenv) || isGlob(saltenv)) return undefined;
  return roots.get(ANY_ENVIRONMENT)?.flatMap((root) => expand(root.split(ANY_ENVIRONMENT).join(saltenv)));
}

function expand(root: string): string[] {
  if (!isGlob(root)) return [PLAIN_PATH.test(root) ? root : resolve(root)];
  let folders = [resolve(root.startsWith('/') ? '/' : '.')];
  for (const step of root.split('/')) {
    folders = folders.flatMap((parent) => (isGlob(step) ? matchesIn(parent, step) : join(parent, step)));
  }
  return folders;
}

function matchesIn(folder: string, glob: string): string[] {
  const matches = compileGlob(glob);
  return (ifPresent(folder, () => readdirSync(folder)) ?? [])
    .filter((name) => matches(name) && (glob.startsWith('.') || !name.startsWith('.')))
    .sort(compareText)
    .map((name) => join(folder, name));
}
