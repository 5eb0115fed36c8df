import type { Awaitable } from './awaitable';

export interface FileEntry {
  /** SHA-256 of the contents, in hex. */
  readonly hash: string;
  readonly size: number;
  /** The permission bits. */
  readonly mode: number;
}

/** The paths of one environment, relative to its roots and sorted. */
export interface FileListing {
  readonly files: readonly string[];
  readonly directories: readonly string[];
  /** Each symbolic link with its target as written. */
  readonly symlinks: ReadonlyMap<string, string>;
}

/** The files behind `salt://`, or those of pillar. A path that is missing or leads outside the roots is undefined. */
export interface FileSource {
  environments(): Awaitable<readonly string[]>;
  list(saltenv: string): Awaitable<FileListing>;
  find(saltenv: string, path: string): Awaitable<FileEntry | undefined>;
  read(saltenv: string, path: string): Awaitable<Uint8Array | undefined>;
}

/** A file source as a host sees it, which can stream a file too large to hold in memory. */
export interface LocalFileSource extends FileSource {
  /** Where the contents are on this host's disk, once fetched. The file there is only for reading. */
  localPath(saltenv: string, path: string): Awaitable<string | undefined>;
  /** Names files that may be read, in that order. A distant source that has to fetch one then fetches the next too. */
  expect?(needs: Iterable<FileNeed>): void;
}

/** An address, and the environment that it means if it names none. */
export interface FileNeed {
  readonly address: string;
  readonly saltenv: string;
}

export interface SaltUrl {
  readonly path: string;
  readonly saltenv: string | undefined;
}

/** The parts of `salt://web/app.conf?saltenv=dev`, or undefined for any other kind of address. */
export function parseSaltUrl(url: string): SaltUrl | undefined {
  const match = /^salt:\/\/+(.*?)(?:\?(?:salt)?env=([^&]*))?$/s.exec(url);
  return match ? { path: match[1] ?? '', saltenv: match[2] } : undefined;
}
