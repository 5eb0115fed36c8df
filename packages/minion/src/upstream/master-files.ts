import fs from 'node:fs';
import { posix } from 'node:path';
import {
  andThen,
  BrineError,
  type Awaitable,
  type FileEntry,
  type FileListing,
  type FileNeed,
  type LocalFileSource,
} from '@brine/core';
import { fromMinion, KIB, MIB, type Manifest, type Request } from '@brine/transport';
import { ExpectedFiles, type FileAddress } from './expected-files';
import type { FileCache } from './file-cache';

const LARGEST_SYNCHRONOUS_READ = MIB;
const MAX_KNOWN_MANIFESTS = 16;
const AHEAD = { files: 50, largestBytes: 64 * KIB };

export type Ask = <Body, Reply>(message: Request<Body, Reply>, body: NoInfer<Body>) => Promise<Reply>;

/** The last manifest of each environment, kept between jobs so that the master need only say that it still holds. */
export type KnownManifests = Map<string, { readonly digest: string; readonly manifest: Manifest }>;

/** The master's file roots as one job sees them: as they were when the job first used each environment. */
export class MasterFiles implements LocalFileSource {
  readonly #ask: Ask;
  readonly #known: KnownManifests;
  readonly #cache: FileCache;
  readonly #jid: string | undefined;
  readonly #inUse = new Map<string, Awaitable<Manifest>>();
  readonly #expected = new ExpectedFiles();
  readonly #fetching = new Map<string, Promise<string>>();

  constructor(ask: Ask, known: KnownManifests, cache: FileCache, jid?: string) {
    this.#jid = jid;
    this.#ask = ask;
    this.#known = known;
    this.#cache = cache;
  }

  environments(): Promise<readonly string[]> {
    return this.#ask(fromMinion.environments, this.#jid ?? null);
  }

  list(saltenv: string): Awaitable<FileListing> {
    return andThen(this.#manifest(saltenv), (manifest) => ({ ...manifest, files: [...manifest.files.keys()] }));
  }

  find(saltenv: string, path: string): Awaitable<FileEntry | undefined> {
    // Trees write `app//conf` and `app/./conf`, which a manifest lists as `app/conf`.
    return andThen(this.#manifest(saltenv), ({ files }) => files.get(path) ?? files.get(posix.normalize(path)));
  }

  localPath(saltenv: string, path: string): Awaitable<string | undefined> {
    return andThen(this.find(saltenv, path), (entry) => entry && this.#fetched(saltenv, path, entry));
  }

  read(saltenv: string, path: string): Awaitable<Uint8Array | undefined> {
    return andThen(this.find(saltenv, path), (entry) => {
      if (!entry) return undefined;
      const read = (file: string): Awaitable<Uint8Array> =>
        entry.size > LARGEST_SYNCHRONOUS_READ ? fs.promises.readFile(file) : fs.readFileSync(file);
      return andThen(this.#fetched(saltenv, path, entry), read);
    });
  }

  expect(needs: Iterable<FileNeed>): void {
    this.#expected.add(needs);
  }

  #fetched(saltenv: string, path: string, entry: FileEntry): Awaitable<string> {
    const atHand = this.#atHand(path, entry);
    if (atHand) return atHand;
    const fetching = this.#fetch({ saltenv, path }, entry);
    // A file that cannot be fetched ahead is tried again by the state that needs it.
    for (const next of this.#expected.after({ saltenv, path }, AHEAD.files))
      this.#fetchAhead(next).catch(() => undefined);
    return fetching;
  }

  async #fetchAhead(file: FileAddress): Promise<void> {
    const entry = await this.find(file.saltenv, file.path);
    if (entry && entry.size <= AHEAD.largestBytes) await (this.#atHand(file.path, entry) ?? this.#fetch(file, entry));
  }

  #atHand(path: string, entry: FileEntry): Awaitable<string> | undefined {
    return this.#cache.find(entry) ?? this.#fetching.get(entry.hash + path);
  }

  #fetch(file: FileAddress, entry: FileEntry): Promise<string> {
    const chunkAt = (offset: number) => this.#ask(fromMinion.fileChunk, { ...file, offset, jid: this.#jid });
    const key = entry.hash + file.path;
    const fetching = this.#cache.fetch(entry, `salt://${file.path}`, chunkAt).finally(() => this.#fetching.delete(key));
    this.#fetching.set(key, fetching);
    return fetching;
  }

  #manifest(saltenv: string): Awaitable<Manifest> {
    const inUse = this.#inUse.get(saltenv);
    if (inUse) return inUse;
    const asked = this.#askForManifest(saltenv);
    this.#inUse.set(saltenv, asked);
    asked.then(
      (manifest) => this.#inUse.set(saltenv, manifest),
      () => this.#inUse.delete(saltenv),
    );
    return asked;
  }

  async #askForManifest(saltenv: string): Promise<Manifest> {
    const known = this.#known.get(saltenv);
    const question = { saltenv, knownDigest: known?.digest, jid: this.#jid };
    const { digest, manifest } = await this.#ask(fromMinion.manifest, question);
    if (manifest) {
      if (this.#known.size >= MAX_KNOWN_MANIFESTS) this.#known.clear();
      this.#known.set(saltenv, { digest, manifest });
      this.#cache.prune([...this.#known.values()].flatMap((each) => [...each.manifest.files.values()]));
      return manifest;
    }
    if (known) return known.manifest;
    throw new BrineError(`the master sent no manifest of the environment '${saltenv}'`);
  }
}
