import { join, resolve } from 'node:path';

/** `path` moved under `root_dir`, unless it is there already. */
export function underRoot(rootDir: string, path: string): string {
  const root = resolve(rootDir);
  return resolve(path === root || path.startsWith(`${root}/`) ? path : join(root, path));
}
