import fs from 'node:fs';
import path from 'node:path';
import { BrineError, makePrivateFolder, syncFolder } from '@brine/core';
import * as z from 'zod/mini';
import { ifPresent } from '../roots/disk';
import { sha256 } from '../roots/hashes';
import type { Snapshot } from './refs';

const ID = /^[0-9a-f]{32}$/;

const storedSchema = z.object({
  /** A hash of the settings that chose which refs it holds. */
  choice: z.string(),
  repositories: z.record(z.string(), z.record(z.string(), z.string().check(z.regex(/^[0-9a-f]+$/)))),
});

export interface StoredSnapshot {
  readonly choice: string;
  readonly repositories: Snapshot;
}

export function parseSnapshot(text: string): StoredSnapshot {
  return storedSchema.parse(JSON.parse(text));
}

/** The folder's name carries the format of all that is in it. */
export function gitFolder(cacheDir: string, part: 'mirrors' | 'objects' | 'snapshots'): string {
  return path.join(cacheDir, 'brine', 'git-1', part);
}

/** Each is a file that is named for its contents, and whose time says when it was last the current one. */
export class Snapshots {
  readonly #folder: string;
  #lastRead: { readonly id: string; readonly snapshot: StoredSnapshot } | undefined;

  constructor(cacheDir: string) {
    this.#folder = gitFolder(cacheDir, 'snapshots');
  }

  currentId(): string | undefined {
    const id = this.#text('current');
    return id !== undefined && this.has(id) ? id : undefined;
  }

  has(id: string): boolean {
    return ID.test(id) && fs.existsSync(path.join(this.#folder, id));
  }

  /** As it is stored, which is what its id is a hash of. */
  textOf(id: string): string {
    const text = ID.test(id) ? this.#text(id) : undefined;
    if (text === undefined) throw new BrineError('the git commits that this job began with are no longer kept');
    return text;
  }

  /** Keeps one that was made elsewhere, without making it current. */
  keep(text: string): void {
    this.#write(idOf(text), text);
  }

  read(id: string): StoredSnapshot {
    if (this.#lastRead?.id === id) return this.#lastRead.snapshot;
    const text = this.textOf(id);
    if (idOf(text) !== id)
      throw new BrineError(`${path.join(this.#folder, id)} is damaged; remove it, and fetch again`);
    const snapshot = parseSnapshot(text);
    this.#lastRead = { id, snapshot };
    return snapshot;
  }

  /** Gives its id. */
  makeCurrent(snapshot: StoredSnapshot): string {
    const text = JSON.stringify(snapshot);
    const [id, former] = [idOf(text), this.currentId()];
    if (id === former) return id;
    if (former !== undefined) fs.utimesSync(path.join(this.#folder, former), new Date(), new Date());
    this.#write(id, text);
    this.#write('current', id);
    return id;
  }

  /** Those that have not been current since `time`, and the others. */
  partition(time: number): { old: string[]; recent: string[] } {
    const current = this.currentId();
    const ids = fs.readdirSync(this.#folder).filter((name) => ID.test(name));
    const old = ids.filter((id) => id !== current && fs.statSync(path.join(this.#folder, id)).mtimeMs < time);
    return { old, recent: ids.filter((id) => !old.includes(id)) };
  }

  remove(id: string): void {
    fs.rmSync(path.join(this.#folder, id));
  }

  #text(name: string): string | undefined {
    const file = path.join(this.#folder, name);
    return ifPresent(file, () => fs.readFileSync(file, 'utf8'));
  }

  #write(name: string, text: string): void {
    makePrivateFolder(path.dirname(this.#folder));
    const draft = path.join(makePrivateFolder(this.#folder), 'draft');
    fs.writeFileSync(draft, text, { flush: true });
    fs.renameSync(draft, path.join(this.#folder, name));
    syncFolder(this.#folder);
  }
}

function idOf(text: string): string {
  return sha256(text).slice(0, 32);
}
