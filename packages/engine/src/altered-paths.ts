import { dirname } from 'node:path';
import type { Alteration, Foresight, StoredData } from '@brine/functions';

/** What the pending states of a dry run would have done to the host's paths. In a real run it stays empty. */
export class AlteredPaths {
  #moment = 0;
  readonly #removedAt = new Map<string, number>();
  readonly #createdAt = new Map<string, number>();
  readonly #written = new Map<string, { readonly at: number; readonly contents: StoredData | undefined }>();

  alter({ path, becomes }: Alteration): void {
    const at = ++this.#moment;
    if (becomes === 'absent') this.#removedAt.set(path, at);
    else this.#written.set(path, { at, contents: becomes === 'unknown' ? undefined : becomes });
  }

  /** The folders above it are there too from now on. */
  create(path: string): void {
    const at = ++this.#moment;
    for (const each of upFrom(path)) this.#createdAt.set(each, at);
  }

  isRemoved(path: string): boolean {
    return this.#lastRemoval(path) > (this.#createdAt.get(path) ?? 0);
  }

  isAltered(path: string): boolean {
    return this.#written.has(path) || this.#lastRemoval(path) > 0;
  }

  contentsOf(path: string): StoredData | undefined {
    const written = this.#written.get(path);
    return written && written.at > this.#lastRemoval(path) ? written.contents : undefined;
  }

  /** 0 when neither the path nor a folder above it has been removed. */
  #lastRemoval(path: string): number {
    if (this.#removedAt.size === 0) return 0;
    return Math.max(...upFrom(path).map((each) => this.#removedAt.get(each) ?? 0));
  }
}

/** One plan's view of the altered paths. */
export class Outlook implements Foresight {
  /** The altered paths for which the plan went by the host. */
  readonly misread: string[] = [];
  readonly #paths: AlteredPaths;

  constructor(paths: AlteredPaths) {
    this.#paths = paths;
  }

  isRemoved(path: string): boolean {
    return this.#paths.isRemoved(path);
  }

  contentsOf(path: string): StoredData | undefined {
    return this.#paths.contentsOf(path);
  }

  relyOn(path: string): void {
    if (this.#paths.isAltered(path)) this.misread.push(path);
  }
}

function upFrom(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...upFrom(parent)];
}
