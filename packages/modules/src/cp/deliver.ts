import { basename, join } from 'node:path';
import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { dataOf, type Content } from '../file/content';
import { findParents, withFolders } from '../file/folders';
import { absolutePath, followLinks, targetAt } from '../host/paths';
import { replaceFile } from '../host/replace-file';

/** Where a file of that name goes, when `dest` may be its path or a folder. */
export async function destinationFor(name: string, dest: string): Promise<string> {
  const given = await absolutePath(dest);
  return dest.endsWith('/') || targetAt(given)?.isDirectory() ? join(given, basename(name)) : given;
}

export async function deliver(
  content: Content,
  destination: string,
  { makedirs, mode }: { makedirs: boolean; mode?: number | undefined },
  { umask }: HostContext,
): Promise<void> {
  const target = followLinks(destination);
  if (targetAt(target)?.isFile() === false) throw new BrineError(`${destination} is not a regular file`);
  const folders = foldersToMake(target, makedirs);
  const data = await dataOf(content);
  await withFolders(folders, { umask }, () => replaceFile(target, data, { umask, mode }));
}

export async function makeFolder(path: string, { umask }: HostContext): Promise<void> {
  if (!targetAt(path)?.isDirectory()) await withFolders([...foldersToMake(path, true), path], { umask });
}

function foldersToMake(path: string, makedirs: boolean): readonly string[] {
  const { toMake, missing } = findParents(path, makedirs);
  if (missing[0]) throw new BrineError(`the folder ${missing[0].name} does not exist`);
  return toMake;
}
