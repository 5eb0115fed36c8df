import { posix } from 'node:path';

/** Python's `os.path.normpath`. */
export function normalizePath(path: string): string {
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, '');
  // POSIX leaves the meaning of exactly two leading slashes to the system, so Python keeps them.
  return /^\/\/(?!\/)/.test(path) ? `/${normal}` : normal;
}

/** Salt's `path_join`, where an absolute part does not discard those before it. */
export function joinPaths(parts: readonly string[]): string {
  const [root, ...others] = parts.map(normalizePath);
  if (root === undefined) return '';
  return normalizePath(
    others.reduce((path, part) => (path.endsWith('/') ? path : `${path}/`) + part.replace(/^\/+/, ''), root),
  );
}
