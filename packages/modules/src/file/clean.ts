import { dirname, relative } from 'node:path';
import { str } from '@brine/core';
import type { PlanContext } from '@brine/functions';
import { absolutePath } from '../host/paths';
import { compilePathPattern } from './path-filter';
import type { Descendant } from './walk';

/**
 * What `clean` removes from `root`: all but what required file states manage, what `excluded` matches, and the folders
 * that hold either.
 */
export async function findStrays(
  root: string,
  descendants: readonly Descendant[],
  excluded: readonly string[],
  context: PlanContext,
): Promise<Set<Descendant>> {
  const names = context.required().flatMap(({ module, name }) => (module === 'file' ? [str(name)] : []));
  const managed = new Set(await Promise.all(names.filter((name) => /^[/~]/.test(name)).map(absolutePath)));
  const matchers = excluded.map(compilePathPattern);
  const kept = new Set<string>();
  for (const { path } of descendants) {
    if (managed.has(dirname(path))) managed.add(path);
    if (!managed.has(path) && !matchers.some((matches) => matches(relative(root, path)))) continue;
    for (let each = path; each !== root && !kept.has(each); each = dirname(each)) kept.add(each);
  }
  // In a dry run a required file may not exist yet, and its folder is to stay all the same.
  for (const path of managed)
    for (let each = dirname(path); each.length > root.length; each = dirname(each)) kept.add(each);
  return new Set(descendants.filter(({ path }) => !kept.has(path)));
}
