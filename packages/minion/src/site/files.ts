import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { BrineError, placeSiteFolder, SITE_FOLDERS, type SiteEnvironment } from '@brine/core';
import type { SiteSource } from '../upstream/upstream';

export type SiteFolderName = Exclude<(typeof SITE_FOLDERS)[number], '_utils'>;

/** One of a site's modules. */
export interface SiteFile {
  /** The module's name, which is the file's without its extension. */
  readonly name: string;
  /** Within the file roots: `_modules/app.js`. */
  readonly path: string;
  readonly kind: 'javascript' | 'program' | 'python';
  /** Gives the root of a copy on this host, with all that the file may import. Rejects if it cannot be used. */
  readonly place: () => Promise<string>;
}

const GUIDE = 'docs/site-modules.md';

/** The part of a site that counts in `saltenv`: what is in `base`, and then that environment's own. */
export function sourceFor(site: SiteSource, saltenv: string | null): SiteSource {
  const named = (name: string | null) => site.environments.filter((environment) => environment.saltenv === name);
  return { ...site, environments: [...new Set(['base', saltenv])].flatMap(named) };
}

export function digestOf({ environments }: SiteSource): string {
  return createHash('sha256').update(JSON.stringify(environments)).digest('hex');
}

/** Whether all the files are on this host. Where they are not, using a file says why. */
export async function placeAll(source: SiteSource, cacheDir: string): Promise<boolean> {
  const placings = source.environments.map((environment) => placeEnvironment(environment, source, cacheDir));
  return (await Promise.allSettled(placings)).every(({ status }) => status === 'fulfilled');
}

function placeEnvironment({ saltenv, files }: SiteEnvironment, source: SiteSource, cacheDir: string): Promise<string> {
  return placeSiteFolder({ saltenv, files: files.filter(({ path }) => !/\.pyc?$/.test(path)) }, source, cacheDir);
}

/** The modules in one of a site's folders. Of two with one name, that of the later environment is used. */
export function siteFilesIn(folder: SiteFolderName, source: SiteSource, cacheDir: string): SiteFile[] {
  const files = source.environments.flatMap((environment) => {
    let placed: Promise<string> | undefined;
    const place = () => (placed ??= placeEnvironment(environment, source, cacheDir));
    return oneOfEachName([...readable(folder, environment, place), ...unreadable(folder, environment)]);
  });
  return [...new Map(files.map((file) => [file.name, file])).values()];
}

function readable(folder: SiteFolderName, { files }: SiteEnvironment, place: SiteFile['place']): SiteFile[] {
  return files.flatMap(({ path, mode }): SiteFile[] => {
    const name = moduleNameOf(folder, path);
    if (name === undefined) return [];
    if (path.endsWith('.py')) {
      const advice = `is Python, which Brine cannot run; ${GUIDE} shows how to write it in JavaScript`;
      return [{ name, path, kind: 'python', place: refusing(`${path} ${advice}`) }];
    }
    if (/\.[cm]?js$/.test(path)) return [{ name, path, kind: 'javascript', place }];
    if (folder !== '_grains') return [];
    if (mode & 0o111) return [{ name, path, kind: 'program', place }];
    return path.endsWith('.sh') ? [{ name, path, kind: 'program', place: refusing(`${path} is not executable`) }] : [];
  });
}

function unreadable(folder: SiteFolderName, environment: SiteEnvironment): SiteFile[] {
  return environment.unreadable.flatMap(({ path, reason }): SiteFile[] => {
    const name = path === folder ? folder : moduleNameOf(folder, path);
    const kind = path.endsWith('.py') ? 'python' : 'javascript';
    return name === undefined ? [] : [{ name, path, kind, place: refusing(`${path}: ${reason}`) }];
  });
}

/** What lies deeper is only for importing, and so, as in Salt, is a name that begins with an underscore. */
function moduleNameOf(folder: SiteFolderName, path: string): string | undefined {
  const { dir, name } = posix.parse(path.replace(/\/__init__\.py$/, '.py'));
  const isLeftover = /(~|\.(bak|orig|rej|pyc|test\.[cm]?js))$/.test(path);
  return dir === folder && !isLeftover && /^[^._#]/.test(name) ? name : undefined;
}

/** While a site moves over from Salt, its Python stays beside the files that replace it. */
function oneOfEachName(files: readonly SiteFile[]): SiteFile[] {
  const chosen = new Map<string, SiteFile>();
  for (const file of files) {
    const rival = chosen.get(file.name);
    if (!rival || rival.kind === 'python') chosen.set(file.name, file);
    else if (file.kind !== 'python')
      chosen.set(file.name, {
        ...file,
        place: refusing(`${rival.path} and ${file.path} have one name; rename either`),
      });
  }
  return [...chosen.values()];
}

function refusing(message: string): SiteFile['place'] {
  return () => Promise.reject(new BrineError(message));
}
