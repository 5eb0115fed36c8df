import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { compareText, compileGlob, isGlob } from '@brine/core';
import { isPresent, readIfPresent } from './config-file';

/** The paths that an `include` pattern names, sorted. A relative pattern starts from `folder`. */
export function findFiles(pattern: string, folder: string): string[] {
  const fromHome = pattern.startsWith('~/');
  let paths = [fromHome ? homedir() : resolve(pattern.startsWith('/') ? '/' : folder)];
  for (const part of (fromHome ? pattern.slice(2) : pattern).split('/')) {
    paths = paths.flatMap((parent) => (isGlob(part) ? matchesIn(parent, part) : [join(parent, part)]));
  }
  return paths.filter(isPresent).sort(compareText);
}

// As in a shell, a wildcard passes over hidden files, which keeps an editor's lock and swap files out.
function matchesIn(folder: string, glob: string): string[] {
  const matches = compileGlob(glob);
  return (readIfPresent(folder, () => readdirSync(folder)) ?? [])
    .filter((name) => matches(name) && (glob.startsWith('.') || !name.startsWith('.')))
    .map((name) => join(folder, name));
}
