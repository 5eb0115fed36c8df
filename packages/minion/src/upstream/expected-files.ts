import { parseSaltUrl, type FileNeed } from '@brine/core';

export interface FileAddress {
  readonly saltenv: string;
  readonly path: string;
}

/** The files that a job has said it may read, in order. No others are fetched ahead: they may be another host's keys. */
export class ExpectedFiles {
  /** Left unread until a file is missing from the cache, which in most runs none is. */
  readonly #unread: Iterable<FileNeed>[] = [];
  readonly #places = new Map<string, { list: FileAddress[]; index: number }>();

  add(needs: Iterable<FileNeed>): void {
    this.#unread.push(needs);
  }

  /** Those that follow a file in the list that names it. */
  after(file: FileAddress, count: number): FileAddress[] {
    for (const needs of this.#unread.splice(0)) this.#read(needs);
    const { list = [], index = 0 } = this.#places.get(keyOf(file)) ?? {};
    return list.slice(index + 1, index + 1 + count);
  }

  #read(needs: Iterable<FileNeed>): void {
    const list: FileAddress[] = [];
    for (const { address, saltenv } of needs) {
      const url = parseSaltUrl(address);
      const file = url && { saltenv: url.saltenv ?? saltenv, path: url.path };
      if (file && !this.#places.has(keyOf(file))) this.#places.set(keyOf(file), { list, index: list.push(file) - 1 });
    }
  }
}

function keyOf({ saltenv, path }: FileAddress): string {
  return `${saltenv}\0${path}`;
}
