import fs from 'node:fs';
import path from 'node:path';
import type { Dict } from '@brine/core';
import { ANY_ENVIRONMENT, foldersOf, type Roots } from '../roots/root-folders';

/**
 * For each root that lies in a git checkout, its branch and commit. It reads git's files and starts no process, so it
 * does not know of uncommitted changes. `saltenvs` are those that `__env__` is to stand for.
 */
export function checkoutRevisions(allRoots: readonly Roots[], saltenvs: readonly string[]): Dict {
  const revisions: Dict = new Map();
  for (const roots of allRoots) {
    const names = [...roots.keys()].flatMap((name) => (name === ANY_ENVIRONMENT ? saltenvs : [name]));
    for (const folder of names.flatMap((name) => attempt(() => foldersOf(roots, name)) ?? [])) {
      const revision = attempt(() => revisionOf(folder));
      if (revision) revisions.set(folder, revision);
    }
  }
  return revisions;
}

/** A record that cannot be made must not stop the job. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function revisionOf(folder: string): Dict | undefined {
  // A root is often a link to the latest of several releases.
  const gitDir = fs.existsSync(folder) ? gitDirAbove(fs.realpathSync.native(folder)) : undefined;
  if (gitDir === undefined) return undefined;
  const head = lineOf(gitDir, 'HEAD') ?? '';
  const ref = /^ref: (.*)/.exec(head)?.[1];
  const commit = ref === undefined ? head : commitOf(ref, path.resolve(gitDir, lineOf(gitDir, 'commondir') ?? ''));
  return /^[0-9a-f]{40,}$/.test(commit) ? new Map([[ref?.replace('refs/heads/', '') ?? 'HEAD', commit]]) : undefined;
}

/** In a worktree or a submodule, `.git` is a file that names the folder. */
function gitDirAbove(folder: string): string | undefined {
  const stats = fs.statSync(path.join(folder, '.git'), { throwIfNoEntry: false });
  if (!stats) return folder === '/' ? undefined : gitDirAbove(path.dirname(folder));
  return path.resolve(folder, stats.isFile() ? (lineOf(folder, '.git') ?? '').replace('gitdir: ', '') : '.git');
}

function commitOf(ref: string, gitDir: string): string {
  const loose = lineOf(gitDir, ref);
  if (loose !== undefined) return loose;
  const packed = `\n${lineOf(gitDir, 'packed-refs') ?? ''}\n`;
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? '' : packed.slice(packed.lastIndexOf('\n', end) + 1, end);
}

function lineOf(folder: string, name: string): string | undefined {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : undefined;
}
