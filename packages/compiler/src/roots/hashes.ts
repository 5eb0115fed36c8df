import { hash } from 'node:crypto';
import { readFileSync, type BigIntStats } from 'node:fs';
import { hashLargeFile, type Awaitable, type FileEntry } from '@brine/core';
import { ifPresent, SMALL_FILE_BYTES, whenPresent } from './disk';

const MOST_REMEMBERED = 100_000;

/** The coarsest timestamps in use. Within one tick, a file can change again and keep its times. */
const CLOCK_TICK_MS = 2000;

interface Remembered {
  readonly identity: string;
  readonly entry: Awaitable<FileEntry | undefined>;
}

export function sha256(contents: Uint8Array | string): string {
  return hash('sha256', contents);
}

/** Hashes files, and remembers each hash for as long as nothing about its file changes. */
export class FileHashes {
  readonly #remembered = new Map<string, Remembered>();

  entryOf(path: string, stats: BigIntStats): Awaitable<FileEntry | undefined> {
    const identity = `${stats.dev} ${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
    const known = this.#remembered.get(path);
    if (known?.identity === identity) return known.entry;

    const isSettled = Date.now() - Number(stats.ctimeMs) > CLOCK_TICK_MS;
    const mode = Number(stats.mode) & 0o7777;
    const entry = stats.size > SMALL_FILE_BYTES ? whenPresent(path, hashStream(path, mode)) : hashWhole(path, mode);
    if (isSettled) this.#remember(path, { identity, entry });
    return entry;
  }

  #remember(path: string, { identity, entry }: Remembered): void {
    if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.clear();
    this.#remembered.set(path, { identity, entry });
    if (!(entry instanceof Promise)) return;
    entry.then(
      (settled) => this.#remembered.set(path, { identity, entry: settled }),
      () => this.#remembered.delete(path),
    );
  }
}

function hashWhole(path: string, mode: number): FileEntry | undefined {
  const contents = ifPresent(path, () => readFileSync(path));
  return contents && { hash: sha256(contents), size: contents.length, mode };
}

async function hashStream(path: string, mode: number): Promise<FileEntry> {
  const { hex, size } = await hashLargeFile(path, 'sha256');
  return { hash: hex, size, mode };
}
