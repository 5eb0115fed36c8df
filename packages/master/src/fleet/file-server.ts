import { createHash, randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { surveySite, type FileRoots, type SettledSites } from '@brine/compiler';
import { BrineError, encode, readChunk, type FileEntry, type SiteListing } from '@brine/core';
import { FILE_CHUNK_BYTES, type Manifest } from '@brine/transport';
import type { Sources } from '../sources/sources';
import { SharedLooks } from './shared-looks';

const FILES_A_TURN = 200;

interface Survey {
  readonly digest: string;
  readonly manifest: Manifest;
}

/** Files that an operator's command holds. They pass through the master, which keeps none of them. */
export interface Loan {
  readonly manifest: Manifest;
  readonly chunk: (path: string, offset: number) => Promise<Uint8Array>;
  readonly ended: Promise<unknown>;
}

/** Serves the file roots to minions: a manifest for each run, and contents in chunks. */
export class FileServer {
  readonly #sources: Sources;
  readonly #surveys = new SharedLooks<Survey>();
  /** Apart from those, so that no job waits for the survey of a large tree. */
  readonly #siteSurveys = new SharedLooks<SiteListing>();
  readonly #settledSites: SettledSites = new WeakMap();
  readonly #loans = new Map<string, Survey & Loan>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  environments(snapshot?: string): string[] {
    return this.#sources.roots(snapshot).environments();
  }

  site(snapshot?: string): Promise<SiteListing> {
    return this.#siteSurveys.ask(snapshot ?? '', async () => {
      const listing = await surveySite(this.#sources.roots(snapshot), { known: this.#settledSites });
      return this.#sources.git ? { ...listing, pinsJobs: true } : listing;
    });
  }

  /** Serves a loan as an environment, whose name only the minions that are told it can know. */
  lend(loan: Loan, saltenv: string = randomUUID()): string {
    this.#loans.set(saltenv, { ...loan, ...surveyOf(loan.manifest) });
    void loan.ended.then(() => this.#loans.delete(saltenv));
    return saltenv;
  }

  survey(saltenv: string, snapshot?: string): Promise<Survey> {
    const loan = this.#loans.get(saltenv);
    if (loan) return Promise.resolve({ digest: loan.digest, manifest: loan.manifest });
    return this.#surveys.ask(`${snapshot ?? ''} ${saltenv}`, () => takeSurvey(this.#sources.roots(snapshot), saltenv));
  }

  async chunk(saltenv: string, path: string, offset: number, snapshot?: string): Promise<Uint8Array> {
    const loan = this.#loans.get(saltenv);
    if (loan) return loan.chunk(path, offset);
    const localPath = this.#sources.roots(snapshot).localPath(saltenv, path);
    if (localPath === undefined) throw new BrineError(`salt://${path} is no longer on the master`);
    return readChunk(localPath, offset, FILE_CHUNK_BYTES);
  }
}

export async function takeSurvey(roots: FileRoots, saltenv: string): Promise<Survey> {
  const { files: paths, directories, symlinks } = roots.list(saltenv);
  const files = new Map<string, FileEntry>();
  for (const [index, path] of paths.entries()) {
    if (index % FILES_A_TURN === FILES_A_TURN - 1) await nextTurn();
    const entry = await roots.find(saltenv, path);
    if (entry) files.set(path, { hash: entry.hash, size: entry.size, mode: entry.mode });
  }
  return surveyOf({ files, directories: [...directories], symlinks: new Map(symlinks) });
}

function surveyOf(manifest: Manifest): Survey {
  return { manifest, digest: createHash('sha256').update(encode(manifest)).digest('hex') };
}
