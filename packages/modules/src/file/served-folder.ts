import { posix } from 'node:path';
import { BrineError, compareText, parseSaltUrl, type FileListing } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { withoutCredentials } from '../host/http';
import { foldersAbove, pathFilter, type PathPatterns } from './path-filter';

/** A folder of the file roots. The paths of its listing are relative to it. */
export interface ServedFolder extends FileListing {
  readonly path: string;
  readonly saltenv: string;
}

export interface Selection extends PathPatterns {
  readonly maxdepth?: number | undefined;
  readonly include_empty?: boolean;
  readonly keep_symlinks?: boolean;
}

/** The folder at a `salt://` address, if there is one. The manifest answers, so nothing is fetched. */
export async function findServedFolder(
  address: string,
  usualSaltenv: string,
  { files }: HostContext,
): Promise<ServedFolder | undefined> {
  const url = parseSaltUrl(address);
  if (!url) throw new BrineError(`a folder must come from salt://, and '${withoutCredentials(address)}' does not`);
  const { saltenv = usualSaltenv } = url;
  const path = posix.normalize(url.path).replace(/^\.?\/?$|\/$/, '');
  const listing = await files.list(saltenv);
  if (path === '' ? listing.files.length === 0 : !listing.directories.includes(path)) return undefined;
  const prefix = path && `${path}/`;
  const below = (paths: readonly string[]): string[] =>
    paths.filter((each) => each.startsWith(prefix)).map((each) => each.slice(prefix.length));
  const links = [...listing.symlinks].filter(([link]) => link.startsWith(prefix));
  const symlinks = new Map(links.map(([link, target]) => [link.slice(prefix.length), target]));
  return { path, saltenv, files: below(listing.files), directories: below(listing.directories), symlinks };
}

export function addressIn({ path, saltenv }: ServedFolder, file: string): string {
  return `salt://${posix.join(path, file)}?saltenv=${saltenv}`;
}

/** What a copy of the folder is to hold. Its folders are sorted, so each comes before those in it. */
export function select(folder: ServedFolder, selection: Selection): FileListing {
  const { maxdepth = Infinity, include_empty, keep_symlinks } = selection;
  const isMatched = pathFilter(selection);
  const isWanted = (path: string): boolean => path.split('/').length - 1 <= maxdepth && isMatched(path);
  const links = new Map(keep_symlinks ? [...folder.symlinks].filter(([path]) => isWanted(path)) : []);
  // The listing also shows what a link leads to, under the link's own path.
  const isBehindLink = (path: string): boolean => [...foldersAbove(path)].some((above) => links.has(above));
  const isCopied = (path: string): boolean => isWanted(path) && !links.has(path) && !isBehindLink(path);
  const symlinks = new Map([...links].filter(([path]) => !isBehindLink(path)));
  const files = folder.files.filter(isCopied);
  const directories = new Set(include_empty ? folder.directories.filter(isCopied) : []);
  for (const path of [...files, ...symlinks.keys(), ...directories])
    for (const above of foldersAbove(path)) directories.add(above);
  return { files, symlinks, directories: [...directories].sort(compareText) };
}
