import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BrineError, describeError } from '@brine/core';
import { ifPresent } from '../roots/disk';
import { isFolderName } from '../roots/root-folders';

const MOST_REMEMBERED_ENTRIES = 200_000;
const TYPE_BITS = 0o170000;

/** A submodule is none of these, and counts as missing. */
const KINDS = new Map<number, TreeEntry['kind']>([
  [0o040000, 'directory'],
  [0o100000, 'file'],
  [0o120000, 'link'],
]);

export interface TreeEntry {
  readonly id: string;
  readonly kind: 'file' | 'directory' | 'link';
  readonly isExecutable: boolean;
}

type Tree = ReadonlyMap<string, TreeEntry>;

/**
 * Git's commits, trees and blobs, each as a plain file named by its id. A job reads them with no help from git, and
 * what many commits have alike is there once.
 */
export class ObjectFolder {
  readonly #trees = new Map<string, Tree>();
  #rememberedEntries = 0;

  constructor(readonly folder: string) {}

  pathOf(id: string): string {
    return `${this.folder}/${id}`;
  }

  has(id: string): boolean {
    return fs.existsSync(this.pathOf(id));
  }

  ids(): Set<string> {
    return new Set(ifPresent(this.folder, () => fs.readdirSync(this.folder)));
  }

  topOf(commit: string): TreeEntry {
    const id = this.#read(commit).toString('latin1', 'tree '.length, 'tree '.length + commit.length);
    return { id, kind: 'directory', isExecutable: false };
  }

  targetOf(link: TreeEntry): string {
    return this.#read(link.id).toString();
  }

  entriesOf({ id }: TreeEntry): Tree {
    const known = this.#trees.get(id);
    if (known) return known;
    if (this.#rememberedEntries > MOST_REMEMBERED_ENTRIES) {
      this.#trees.clear();
      this.#rememberedEntries = 0;
    }
    const tree = parseTree(this.#read(id), id.length / 2);
    this.#trees.set(id, tree);
    this.#rememberedEntries += tree.size;
    return tree;
  }

  /** Nothing may be added meanwhile. */
  async removeAllBut(commits: Iterable<string>): Promise<void> {
    const unneeded = this.ids();
    for (const commit of commits) {
      const pending = unneeded.delete(commit) ? [this.topOf(commit)] : [];
      for (let entry = pending.pop(); entry; entry = pending.pop()) {
        if (!unneeded.delete(entry.id) || entry.kind !== 'directory') continue;
        for (const inner of parseTree(this.#read(entry.id), entry.id.length / 2).values()) pending.push(inner);
      }
      await nextTurn();
    }
    for (const id of unneeded) await fs.promises.rm(this.pathOf(id), { force: true });
  }

  #read(id: string): Buffer {
    try {
      return fs.readFileSync(this.pathOf(id));
    } catch (cause) {
      throw lostObject(describeError(cause));
    }
  }
}

export function lostObject(what: string): BrineError {
  return new BrineError(
    `the copy of a git commit is incomplete (${what}); remove brine/git-1/objects from the cachedir, and fetch again`,
  );
}

/** Each entry is an octal mode, a space, a name, a zero byte and an id. */
function parseTree(bytes: Buffer, idLength: number): Tree {
  const entries = new Map<string, TreeEntry>();
  for (let start = 0, end = bytes.indexOf(0); end >= 0; start = end + 1 + idLength, end = bytes.indexOf(0, start)) {
    const space = bytes.indexOf(' ', start);
    const mode = parseInt(bytes.toString('latin1', start, space), 8);
    const [name, kind] = [bytes.toString('utf8', space + 1, end), KINDS.get(mode & TYPE_BITS)];
    const id = bytes.toString('hex', end + 1, end + 1 + idLength);
    // Git's own commands make no entry named `..`, but it can store one.
    if (kind && isFolderName(name)) entries.set(name, { id, kind, isExecutable: (mode & 0o100) !== 0 });
  }
  return entries;
}
