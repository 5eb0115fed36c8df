import { compileGlob, Pattern } from '@brine/core';

export interface PathPatterns {
  readonly include_pat: readonly string[];
  readonly exclude_pat: readonly string[];
}

/** A glob, or a regex after `E@`. */
export function compilePathPattern(written: string): (path: string) => boolean {
  if (!written.startsWith('E@')) return compileGlob(written);
  const pattern = new Pattern(written.slice(2));
  return (path) => pattern.search(path) !== undefined;
}

/** Whether a path is included, as all are when nothing says otherwise, and not excluded. */
export function pathFilter({ include_pat, exclude_pat }: PathPatterns): (path: string) => boolean {
  const compile = (patterns: readonly string[]) => patterns.filter((each) => each !== '').map(compilePathPattern);
  const [included, excluded] = [compile(include_pat), compile(exclude_pat)];
  return (path) =>
    (included.length === 0 || included.some((matches) => matches(path))) && !excluded.some((matches) => matches(path));
}

/** The folders above a relative path, innermost first. */
export function* foldersAbove(path: string): Generator<string> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
}
