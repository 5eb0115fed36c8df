import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { BrineError, makePrivateFolder, type FileEntry } from '@brine/core';

const KEEP_UNLISTED_MS = 24 * 60 * 60 * 1000;

/** The contents of the master's files, each under its hash. */
export class FileCache {
  readonly #folder: string;

  constructor(cacheDir: string) {
    this.#folder = path.join(cacheDir, 'brine', 'files');
  }

  find({ hash, size }: FileEntry): string | undefined {
    const file = path.join(this.#folder, hash);
    return fs.statSync(file, { throwIfNoEntry: false })?.size === size ? file : undefined;
  }

  /** Streams a file into the cache. It appears there whole and with the right hash, or not at all. */
  async fetch(entry: FileEntry, url: string, chunkAt: (offset: number) => Promise<Uint8Array>): Promise<string> {
    const file = path.join(makePrivateFolder(this.#folder), entry.hash);
    const draft = path.join(this.#folder, randomUUID());
    const hash = createHash('sha256');
    async function* chunks(): AsyncGenerator<Uint8Array> {
      for (let offset = 0; offset < entry.size;) {
        const chunk = await chunkAt(offset);
        if (chunk.length === 0) return;
        hash.update(chunk);
        offset += chunk.length;
        yield chunk;
      }
    }
    try {
      await fs.promises.writeFile(draft, chunks(), { mode: 0o600, flush: true });
      if (hash.digest('hex') !== entry.hash) throw new BrineError(`${url} changed on the master after this run began`);
      fs.renameSync(draft, file);
      return file;
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }

  /** Removes what the master no longer lists. A day's grace spares what a running job may still use. */
  prune(listed: readonly FileEntry[]): void {
    if (!fs.existsSync(this.#folder)) return;
    const wanted = new Set(listed.map(({ hash }) => hash));
    for (const name of fs.readdirSync(this.#folder)) {
      if (wanted.has(name)) continue;
      const file = path.join(this.#folder, name);
      const fetchedAt = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - fetchedAt > KEEP_UNLISTED_MS) fs.rmSync(file, { force: true });
    }
  }
}
