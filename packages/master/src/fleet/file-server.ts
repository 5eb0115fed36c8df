import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BrineError, encode, type FileEntry, type LocalFileSource } from '@brine/core';
import { FILE_CHUNK_BYTES, type Manifest } from '@brine/transport';

const FILES_A_TURN = 200;

interface Survey {
  readonly digest: string;
  readonly manifest: Manifest;
}

/** Serves the file roots to minions: a manifest for each run, and contents in chunks. */
export class FileServer {
  readonly #roots: LocalFileSource;
  /** For each environment, the survey that has been asked for and has not begun. */
  readonly #planned = new Map<string, Promise<Survey>>();
  #lastSurvey: Promise<unknown> = Promise.resolve();

  constructor(roots: LocalFileSource) {
    this.#roots = roots;
  }

  async environments(): Promise<string[]> {
    return [...(await this.#roots.environments())];
  }

  /** Requests share a survey, but only one that begins after they arrive, so an edit applies to the very next run. */
  survey(saltenv: string): Promise<Survey> {
    const planned = this.#planned.get(saltenv);
    if (planned) return planned;
    const survey = this.#lastSurvey.then(() => {
      this.#planned.delete(saltenv);
      return this.#takeSurvey(saltenv);
    });
    this.#planned.set(saltenv, survey);
    this.#lastSurvey = Promise.allSettled([survey]).then(() => nextTurn());
    return survey;
  }

  async chunk(saltenv: string, path: string, offset: number): Promise<Uint8Array> {
    const localPath = await this.#roots.localPath(saltenv, path);
    if (localPath === undefined) throw new BrineError(`salt://${path} is no longer on the master`);
    const file = await fs.open(localPath);
    try {
      const wanted = Math.min(FILE_CHUNK_BYTES, Math.max((await file.stat()).size - offset, 0));
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(wanted), 0, wanted, offset);
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  }

  async #takeSurvey(saltenv: string): Promise<Survey> {
    const { files: paths, directories, symlinks } = await this.#roots.list(saltenv);
    const files = new Map<string, FileEntry>();
    for (const [index, path] of paths.entries()) {
      if (index % FILES_A_TURN === FILES_A_TURN - 1) await nextTurn();
      const entry = await this.#roots.find(saltenv, path);
      if (entry) files.set(path, { hash: entry.hash, size: entry.size, mode: entry.mode });
    }
    const manifest = { files, directories: [...directories], symlinks: new Map(symlinks) };
    return { manifest, digest: createHash('sha256').update(encode(manifest)).digest('hex') };
  }
}
