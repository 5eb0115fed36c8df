import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BrineError, errorCode, hashLargeFile, readChunk } from '@brine/core';
import { FILE_CHUNK_BYTES, type Manifest } from '@brine/transport';

/** The files that `salt-cp` hands out, each under its path relative to the destination. Links are followed. */
export class Offer {
  readonly manifest: Manifest = { files: new Map(), directories: [], symlinks: new Map() };
  readonly #origins = new Map<string, string>();

  /** Reads everything once, so a source that is missing or unreadable stops the copy before it starts. */
  static async of(sources: readonly string[]): Promise<Offer> {
    const offer = new Offer();
    // As with rsync, a folder's name with a slash after it stands for what is in it.
    for (const source of sources) await offer.#add(source, /(^|\/)\.{0,2}$/.test(source) ? '.' : basename(source), []);
    return offer;
  }

  get isOneFile(): boolean {
    return this.#origins.size === 1 && this.manifest.directories.length === 0;
  }

  chunk(name: string, offset: number): Promise<Uint8Array> {
    const origin = this.#origins.get(name);
    if (origin === undefined) throw new BrineError(`${name} is not on offer`);
    return readChunk(origin, offset, FILE_CHUNK_BYTES);
  }

  async #add(origin: string, name: string, enclosing: readonly string[]): Promise<void> {
    try {
      const stats = statSync(origin);
      if (stats.isDirectory()) await this.#addFolder(origin, name, enclosing);
      else if (stats.isFile()) await this.#addFile(origin, name, stats.mode & 0o777);
      else throw new BrineError(`${origin} is neither a file nor a folder`);
    } catch (cause) {
      const code = errorCode(cause);
      if (code === undefined) throw cause;
      throw new BrineError(code === 'ENOENT' ? `${origin} does not exist` : `${origin} cannot be read (${code})`);
    }
  }

  async #addFile(origin: string, name: string, mode: number): Promise<void> {
    const rival = this.#origins.get(name);
    if (rival !== undefined) throw new BrineError(`${rival} and ${origin} would be copied to the same path`);
    this.#origins.set(name, origin);
    const { hex, size } = await hashLargeFile(origin, 'sha256');
    this.manifest.files.set(name, { hash: hex, size, mode });
  }

  async #addFolder(origin: string, name: string, enclosing: readonly string[]): Promise<void> {
    const real = realpathSync(origin);
    if (enclosing.includes(real)) throw new BrineError(`${origin} leads back to a folder that holds it`);
    this.manifest.directories.push(name);
    for (const child of readdirSync(origin).sort())
      await this.#add(join(origin, child), join(name, child), [...enclosing, real]);
  }
}
