import type { FileRoots } from '@brine/compiler';
import type { LocalFileSource } from '@brine/core';

/** The roots as a minion's manifest shows them: each path is looked up once, however many minions name it. */
export function snapshotOf(roots: FileRoots): LocalFileSource {
  return {
    environments: () => roots.environments(),
    list: once((saltenv) => roots.list(saltenv)),
    find: once((saltenv, path: string) => roots.find(saltenv, path)),
    localPath: once((saltenv, path: string) => roots.localPath(saltenv, path)),
    read: (saltenv, path) => roots.read(saltenv, path),
  };
}

function once<Rest extends string[], T>(look: (saltenv: string, ...rest: Rest) => T): typeof look {
  const seen = new Map<string, { readonly found: T }>();
  return (saltenv, ...rest) => {
    const key = [saltenv, ...rest].join('\0');
    const entry = seen.get(key) ?? { found: look(saltenv, ...rest) };
    seen.set(key, entry);
    return entry.found;
  };
}
