import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { normalize } from 'node:path';
import type { TreeSettings } from '@brine/config';
import { andThen, BrineError, compareText, compileGlob, Pattern } from '@brine/core';
import type { Awaitable, FileEntry, FileListing, LocalFileSource } from '@brine/core';
import { ifPresent, SMALL_FILE_BYTES, statOf, whenPresent } from './disk';
import { FileHashes } from './hashes';
import type { Located, MountedFiles, Mounts } from './mounts';
import { ANY_ENVIRONMENT, foldersOf, type Roots } from './root-folders';
import { walk, type WalkedPath } from './walk';

const LARGEST_READ_MB = 256;

export interface FileRootsOptions {
  /** When false, nothing is served whose real place is outside its root. True by default. */
  readonly followSymlinks?: boolean;
  /** Whether a path that is itself a symbolic link counts as missing. */
  readonly ignoreSymlinks?: boolean;
  /** Each is tried on a path within its root, and on the whole path. */
  readonly ignoreGlobs?: readonly string[];
  readonly ignoreRegexes?: readonly string[];
  /** What git serves beside the folders. As in Salt, the options above do not apply to it. */
  readonly mounts?: Mounts | undefined;
  readonly hashes?: FileHashes;
}

/** A folder, or files from git. */
type Layer = string | MountedFiles;

/** The folders behind `salt://` or pillar. It looks at the disk each time, and no path leads out of its roots. */
export class FileRoots implements LocalFileSource {
  readonly #roots: Roots;
  readonly #followsLinks: boolean;
  readonly #ignoresLinks: boolean;
  readonly #ignoreTests: readonly ((path: string) => boolean)[];
  readonly #options: FileRootsOptions;
  readonly #hashes: FileHashes;

  constructor(roots: Roots, options: FileRootsOptions = {}) {
    const { followSymlinks = true, ignoreSymlinks = false, ignoreGlobs = [], ignoreRegexes = [] } = options;
    this.#roots = roots;
    this.#options = options;
    this.#hashes = options.hashes ?? new FileHashes();
    this.#followsLinks = followSymlinks;
    this.#ignoresLinks = ignoreSymlinks;
    const patterns = ignoreRegexes.map((source) => new Pattern(source));
    this.#ignoreTests = [
      ...ignoreGlobs.map((glob) => compileGlob(glob)),
      ...patterns.map((pattern) => (path: string) => pattern.search(path) !== undefined),
    ];
  }

  only({ folders, mounts }: { folders: boolean; mounts: boolean }): FileRoots {
    const options = this.#options;
    return new FileRoots(folders ? this.#roots : new Map(), mounts ? options : { ...options, mounts: undefined });
  }

  /** The environments that the settings or git name. With `__env__` there are others too. */
  environments(): string[] {
    const named = [...this.#roots.keys()].filter((name) => name !== ANY_ENVIRONMENT);
    const { mounts } = this.#options;
    return mounts ? [...new Set([...named, ...mounts.environments])] : named;
  }

  hasEnvironment(saltenv: string): boolean {
    return this.folders(saltenv) !== undefined || this.#layers(saltenv).length > 0;
  }

  /** Whether the settings give it any, which need not exist. */
  hasFolders(saltenv: string): boolean {
    return this.#roots.has(saltenv) || this.#roots.has(ANY_ENVIRONMENT);
  }

  folders(saltenv: string): string[] | undefined {
    return foldersOf(this.#roots, saltenv);
  }

  /** `under` is a folder, with a slash at its end. */
  list(saltenv: string, under = ''): FileListing {
    const listed = { file: new Set<string>(), directory: new Set<string>() };
    const symlinks = new Map<string, string>();
    for (const layer of this.#layers(saltenv)) {
      for (const { path, kind, link } of typeof layer === 'string' ? this.#walk(layer, under) : layer.walk(under)) {
        if (link !== undefined && !symlinks.has(path) && !listed.file.has(path)) symlinks.set(path, link);
        if (kind !== 'other') listed[kind].add(path);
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
    if (!file) return undefined;
    const { fullPath, stats, mode } = file;
    const entry = this.#hashes.entryOf(fullPath, stats);
    return mode === undefined ? entry : andThen(entry, (found) => found && { ...found, mode });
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

  #layers(saltenv: string): readonly Layer[] {
    const folders = this.folders(saltenv) ?? [];
    const { mounts } = this.#options;
    if (!mounts) return folders;
    return mounts.comeFirst ? [...mounts.of(saltenv), ...folders] : [...folders, ...mounts.of(saltenv)];
  }

  #walk(root: string, under: string): WalkedPath[] {
    const served = walk(root, { entersLinks: this.#followsLinks, under }).filter(
      ({ path, link }) => !this.#isIgnored(root, path) && !(link !== undefined && this.#ignoresLinks),
    );
    return served.map((found) => {
      if (found.link === undefined || !leadsOutside(root, found.path)) return found;
      // A link that is followed out of the root means nothing on another host, so it passes for what it leads to.
      return this.#followsLinks ? { ...found, link: undefined } : { ...found, kind: 'other' };
    });
  }

  #locate(saltenv: string, requested: string): Located | undefined {
    // `..` is settled in the text, before the disk sees it, so it cannot step out of where a link leads.
    const path = normalize(requested);
    if (/^\/|^\.\.(\/|$)|\0/.test(path)) return undefined;
    for (const layer of this.#layers(saltenv)) {
      const file = typeof layer === 'string' ? this.#locateIn(layer, path) : layer.locate(path);
      if (file) return file;
    }
    return undefined;
  }

  #locateIn(root: string, path: string): Located | undefined {
    const fullPath = `${root}/${path}`;
    const stats = this.#isIgnored(root, path) ? undefined : statOf(fullPath);
    if (!stats?.isFile()) return undefined;
    if (this.#ignoresLinks && ifPresent(fullPath, () => lstatSync(fullPath).isSymbolicLink())) return undefined;
    return this.#followsLinks || !leadsOutside(root, path) ? { fullPath, stats } : undefined;
  }

  #isIgnored(root: string, path: string): boolean {
    return this.#ignoreTests.some((matches) => matches(path) || matches(`${root}/${path}`));
  }
}

export function stateFileRoots(settings: TreeSettings, git?: Pick<FileRootsOptions, 'mounts' | 'hashes'>): FileRoots {
  return new FileRoots(settings.file_roots, {
    ...git,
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
