import { compileGlob, isDict, isGlob, isList, str, type Value } from '@brine/core';
import type { Declaration } from './declaration';

/** What the `exclude` lists of a run's files and the `exclude=` argument leave out. */
export class Exclusions {
  readonly #ids = new Set<string>();
  readonly #files = new Set<string>();
  readonly #globs: readonly ((sls: string) => boolean)[];

  constructor(written: readonly Value[], argument: Value = null) {
    const given = typeof argument === 'string' ? argument.split(',').map((name) => name.trim()) : argument;
    for (const entry of [...written, ...(isList(given) ? given : [given])]) {
      if (entry === null || entry === '') continue;
      const pairs: Iterable<[Value, Value]> = isDict(entry) ? entry : [['sls', entry]];
      for (const [kind, name] of pairs) {
        if (kind === 'sls') this.#files.add(str(name));
        else if (kind === 'id') this.#ids.add(str(name));
      }
    }
    this.#globs = [...this.#files].filter((name) => isGlob(name)).map((glob) => compileGlob(glob));
  }

  coversFile(sls: string): boolean {
    return this.#files.has(sls) || this.#globs.some((matches) => matches(sls));
  }

  covers({ id, sls }: Declaration): boolean {
    return this.#ids.has(id) || this.coversFile(sls);
  }
}
