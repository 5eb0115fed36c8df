import fs, { type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { BrineError, makePrivateFolder, syncFolder } from '@brine/core';

const NEWLINE = 0x0a;
/** The disk commits those that wait together. */
const FLUSHES_AT_ONCE = 16;

/**
 * Writes each object in the output of `git cat-file --batch` to a file named by its id. A file gets that name only
 * once it is on the disk, or a loss of power could leave an empty one to be served.
 */
export async function unpackInto(folder: string, output: AsyncIterable<Buffer>): Promise<void> {
  makePrivateFolder(folder);
  const reader = new PieceReader(output);
  const flushes: Promise<void>[] = [];
  try {
    for (let header = await reader.line(); header !== undefined; header = await reader.line()) {
      const [, id, size] = /^([0-9a-f]+) \w+ (\d+)$/.exec(header) ?? [];
      if (id === undefined) throw new BrineError(`the copy of the repository is damaged: ${header}`);
      const file = path.join(folder, id);
      const handle = await fs.open(`${file}.part`, 'w', 0o600);
      await fs.writeFile(handle, reader.pieces(Number(size))).catch(async (error: unknown) => {
        await handle.close();
        throw error;
      });
      const flush = putInPlace(handle, file);
      flush.catch(() => undefined);
      if (flushes.push(flush) >= FLUSHES_AT_ONCE) await flushes.shift();
      await reader.line();
    }
    await Promise.all(flushes);
    syncFolder(folder);
  } finally {
    await Promise.allSettled(flushes);
    await reader.close();
  }
}

async function putInPlace(handle: FileHandle, file: string): Promise<void> {
  await handle.datasync().finally(() => handle.close());
  await fs.rename(`${file}.part`, file);
}

/** Reads lines and counted runs of bytes from one stream, and never holds a whole run. */
class PieceReader {
  readonly #chunks: AsyncIterator<Buffer, unknown>;
  #unread: Buffer = Buffer.alloc(0);

  constructor(stream: AsyncIterable<Buffer>) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  async line(): Promise<string | undefined> {
    while (!this.#unread.includes(NEWLINE)) if (!(await this.#readMore())) return undefined;
    return this.#take(this.#unread.indexOf(NEWLINE) + 1)
      .toString('latin1')
      .trimEnd();
  }

  async *pieces(length: number): AsyncGenerator<Buffer> {
    for (let left = length; left > 0;) {
      if (this.#unread.length === 0 && !(await this.#readMore())) throw new BrineError('git stopped within a file');
      const piece = this.#take(left);
      left -= piece.length;
      yield piece;
    }
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }

  #take(most: number): Buffer {
    const taken = this.#unread.subarray(0, most);
    this.#unread = this.#unread.subarray(most);
    return taken;
  }

  async #readMore(): Promise<boolean> {
    const next = await this.#chunks.next();
    if (next.done) return false;
    this.#unread = this.#unread.length > 0 ? Buffer.concat([this.#unread, next.value]) : next.value;
    return true;
  }
}
