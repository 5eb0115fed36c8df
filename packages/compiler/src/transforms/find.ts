import { posix } from 'node:path';
import { BrineError, type SiteFolder, type TransformFolder } from '@brine/core';
import type { FileRoots } from '../roots/file-roots';
import type { HighData } from '../states/high-data';

const FOLDER = '_transforms/';

/** Editors keep locks and backups under names that start with a dot. */
const TRANSFORM_FILE = /^_transforms\/[^/.][^/]*\.(mjs|js|yaml)$/;

/** People give a transform these endings too. Such a file may as well be a helper or data, which its text tells. */
const LOOKALIKE = /^_transforms\/[^/.][^/]*\.([cm]?[jt]s|ya?ml)$/i;

/** What decides which transforms a compile meets. The files may change, and these do not. */
export interface Reach {
  readonly environments: readonly string[];
  readonly hasConcat: boolean;
}

export function reachOf({ declarations, extensions }: HighData, environments: readonly string[]): Reach {
  const hasConcat = [...declarations.values(), ...extensions].some(({ parts }) => parts.has('concat'));
  return { environments: [...new Set(['base', ...environments.toSorted()])], hasConcat };
}

/** Where there is no transform, this costs one `stat` for each root. */
export function isTransformed(reach: Reach | undefined, roots: FileRoots): boolean {
  return reach !== undefined && (reach.hasConcat || reach.environments.some((each) => hasTransforms(roots, each)));
}

export function hasTransforms(roots: FileRoots, saltenv: string): boolean {
  return pathsIn(roots, saltenv).some((path) => LOOKALIKE.test(path));
}

/** The transforms of the environments. A copy of one that has been found already counts for nothing. */
export async function findTransforms(roots: FileRoots, environments: readonly string[]): Promise<TransformFolder[]> {
  const folders: TransformFolder[] = [];
  const seen = new Set<string>();
  for (const saltenv of environments) {
    const files = await filesIn(roots, saltenv);
    for (const { path } of files) await refuseMisnamed(roots, saltenv, path);
    const own = files.filter(({ path }) => TRANSFORM_FILE.test(path));
    const paths = own.map(({ path }) => path);
    const transforms = own
      .filter(({ path, hash }) => !seen.has(path + hash))
      .map(({ path, hash }) => ({ name: (saltenv === 'base' ? '' : `${saltenv}:`) + nameOf(path, paths), path, hash }));
    for (const { path, hash } of own) seen.add(path + hash);
    if (transforms.length > 0) folders.push({ saltenv, files, transforms });
  }
  return folders;
}

/** A rule that is passed over for its file's ending would be missed by nobody. */
async function refuseMisnamed(roots: FileRoots, saltenv: string, path: string): Promise<void> {
  if (TRANSFORM_FILE.test(path) || !LOOKALIKE.test(path)) return;
  if (!Buffer.from((await roots.read(saltenv, path)) ?? []).includes('consumes')) return;
  const remedy = 'end its name in .mjs, .js or .yaml, or else move it to a folder such as _transforms/lib/';
  throw new BrineError(`${path} looks like a transform, but would not be applied: ${remedy}`);
}

function pathsIn(roots: FileRoots, saltenv: string): string[] {
  const { files, directories, symlinks } = roots.list(saltenv, FOLDER);
  return [...new Set([...files, ...symlinks.keys()])].filter((path) => !directories.includes(path));
}

async function filesIn(roots: FileRoots, saltenv: string): Promise<SiteFolder['files']> {
  const files = [];
  for (const path of pathsIn(roots, saltenv)) {
    const entry = await roots.find(saltenv, path);
    if (entry) files.push({ path, hash: entry.hash, mode: entry.mode });
    else if (TRANSFORM_FILE.test(path))
      throw new BrineError(`the transform ${path} does not load: it leads to no file`);
  }
  return files;
}

/** The file's name, with its extension only where that tells it from another. */
function nameOf(path: string, paths: readonly string[]): string {
  const { name, base } = posix.parse(path);
  return name === 'concat' || paths.some((other) => other !== path && posix.parse(other).name === name) ? base : name;
}
