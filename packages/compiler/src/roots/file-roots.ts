import { lstatSync, readFileSync, realpathSync, type BigIntStats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { normalize } from 'node:path';
import type { TreeSettings } from '@brine/config';
import { BrineError, compareText, compileGlob, Pattern } from '@brine/core';
import type { Awaitable, FileEntry, FileListing, LocalFileSource } from '@brine/core';
import { ifPresent, SMALL_FILE_BYTES, statOf, whenPresent } from './disk';
import { FileHashes } from './hashes';
import { ANY_ENVIRONMENT, foldersOf, type Roots } from './root-folders';
import { walk } from './walk';

const LARGEST_READ_MB = 256;

export interface FileRootsOptions {
  /** When false, nothing is served whose real place is outside its root. True by default. */
  readonly followSymlinks?: boolean;
  /** Whether a path that is itself a symbolic link counts as missing. */
  readonly ignoreSymlinks?: boolean;
  /** Each is tried on a path within its root, and on the whole path. */
  readonly ignoreGlobs?: readonly string[];
  readonly ignoreRegexes?: readonly string[];
}

interface Located {
  readonly fullPath: string;
  readonly stats: BigIntStats;
}

/** The folders behind `salt://` or pillar. It looks at the disk each time, and no path leads out of its roots. */
export class FileRoots implements LocalFileSource {
  readonly #roots: Roots;
  readonly #followsLinks: boolean;
  readonly #ignoresLinks: boolean;
  readonly #ignoreTests: readonly ((path: string) => boolean)[];
  readonly #hashes = new FileHashes();

  constructor(roots: Roots, options: FileRootsOptions = {}) {
    const { followSymlinks = true, ignoreSymlinks = false, ignoreGlobs = [], ignoreRegexes = [] } = options;
    this.#roots = roots;
    this.#followsLinks = followSymlinks;
    this.#ignoresLinks = ignoreSymlinks;
    const patterns = ignoreRegexes.map((source) => new Pattern(source));
    this.#ignoreTests = [
      ...ignoreGlobs.map((glob) => compileGlob(glob)),
      ...patterns.map((pattern) => (path: string) => pattern.search(path) !== undefined),
    ];
  }

  /** The environments that the settings name. With `__env__` there are others too. */
  environments(): string[] {
    return [...this.#roots.keys()].filter((name) => name !== ANY_ENVIRONMENT);
  }

  hasEnvironment(saltenv: string): boolean {
    return this.folders(saltenv) !== undefined;
  }

  folders(saltenv: string): string[] | undefined {
    return foldersOf(this.#roots, saltenv);
  }

  /** `under` is a folder, with a slash at its end. */
  list(saltenv: string, under = ''): FileListing {
    const listed = { file: new Set<string>(), directory: new Set<string>() };
    const symlinks = new Map<string, string>();
    for (const root of this.folders(saltenv) ?? []) {
      for (const { path, kind, link } of walk(root, { entersLinks: this.#followsLinks, under })) {
        if (this.#isIgnored(root, path) || (link !== undefined && this.#ignoresLinks)) continue;
        const leadsOut = link !== undefined && leadsOutside(root, path);
        // A link that is followed out of the root means nothing on another host, so it passes for what it leads to.
        const isShownAsLink = link !== undefined && !(leadsOut && this.#followsLinks);
        if (isShownAsLink && !symlinks.has(path) && !listed.file.has(path)) symlinks.set(path, link);
        if (kind !== 'other' && (this.#followsLinks || !leadsOut)) listed[kind].add(path);
      }
    }
    return {
      files: [...listed.file].sort(compareText),
      directories: [...listed.directory].sort(compareText),
      symlinks: new Map([...symlinks].sort(([left], [right]) => compareText(left, right))),
    };
  }

  find(saltenv: string, path: string): Awaitable<FileEntry | undefined> {
    const file = this.#locate(saltenv, path);
    return file && this.#hashes.entryOf(file.fullPath, file.stats);
  }

  read(saltenv: string, path: string): Awaitable<Uint8Array | undefined> {
    const file = this.#locate(saltenv, path);
    if (!file) return undefined;
    const { fullPath, stats } = file;
    if (stats.size <= SMALL_FILE_BYTES) return ifPresent(fullPath, () => readFileSync(fullPath));
    if (stats.size <= LARGEST_READ_MB * 2 ** 20) return whenPresent(fullPath, readFile(fullPath));
    throw new BrineError(`${path} is too large to read into memory: the limit is ${LARGEST_READ_MB} MB`);
  }

  localPath(saltenv: string, path: string): string | undefined {
    return this.#locate(saltenv, path)?.fullPath;
  }

  #locate(saltenv: string, requested: string): Located | undefined {
    // `..` is settled in the text, before the disk sees it, so it cannot step out of where a link leads.
    const path = normalize(requested);
    if (/^\/|^\.\.(\/|$)|\0/.test(path)) return undefined;
    for (const root of this.folders(saltenv) ?? []) {
      const fullPath = `${root}/${path}`;
      const stats = this.#isIgnored(root, path) ? undefined : statOf(fullPath);
      if (!stats?.isFile()) continue;
      if (this.#ignoresLinks && ifPresent(fullPath, () => lstatSync(fullPath).isSymbolicLink())) continue;
      if (this.#followsLinks || !leadsOutside(root, path)) return { fullPath, stats };
    }
    return undefined;
  }

  #isIgnored(root: string, path: string): boolean {
    return this.#ignoreTests.some((matches) => matches(path) || matches(`${root}/${path}`));
  }
}

export function stateFileRoots(settings: TreeSettings): FileRoots {
  return new FileRoots(settings.file_roots, {
    followSymlinks: settings.fileserver_followsymlinks,
    ignoreSymlinks: settings.fileserver_ignoresymlinks,
    ignoreGlobs: settings.file_ignore_glob,
    ignoreRegexes: settings.file_ignore_regex,
  });
}

function leadsOutside(root: string, path: string): boolean {
  const realFolder = (of: string): string => realpathSync.native(of).replace(/\/?$/, '/');
  return ifPresent(`${root}/${path}`, () => !realFolder(`${root}/${path}`).startsWith(realFolder(root))) ?? false;
}
