import { link, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { parseSaltUrl } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { hashOf } from '../host/hash';
import { isHttpUrl } from '../host/http';
import { fileAt } from '../host/paths';
import { replaceFile, temporaryPath } from '../host/replace-file';
import { holdsContent } from './content';
import { downloadName } from './download';
import type { Source } from './source';

/** The folder in which the files of an environment are kept under their own paths, for commands and people to use. */
export function cacheFolder(saltenv: string, { cacheDir }: HostContext): string {
  return join(cacheDir, 'brine-cached', /^\w[\w.-]*$/.test(saltenv) ? saltenv : hashOf(saltenv, 'sha256'));
}

/** Where the file at an address is kept when someone asks for that. A file on this host has no such place. */
export function cachePath(address: string, usualSaltenv: string, context: HostContext): string | undefined {
  if (isHttpUrl(address)) return join(context.cacheDir, 'brine-cached', '.web', downloadName(address));
  const url = parseSaltUrl(address);
  return url && join(cacheFolder(url.saltenv ?? usualSaltenv, context), posix.resolve('/', url.path));
}

/** Brings a source into the cache, unless it is there, and gives its path. */
export async function cacheSource(source: Source, context: HostContext): Promise<string> {
  const path = cachePath(source.address, source.saltenv, context);
  if (path === undefined) return source.fetch();
  const present = fileAt(path);
  if (present && (await holdsContent(path, present, source))) return path;
  const fetched = await source.fetch();
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  if (!isHttpUrl(source.address)) await replaceFile(path, { copyOf: fetched }, { mode: 0o600 });
  else {
    // A download is checked before each use, so the two can share their space.
    const draft = temporaryPath(dirname(path));
    await link(fetched, draft);
    await rename(draft, path).finally(() => rm(draft, { force: true }));
  }
  return path;
}
