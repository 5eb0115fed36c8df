import type { DeclaredState, Reference } from '@brine/core';
import { postOrder } from './graph';
import { addTo, type Groups } from './groups';
import { NameIndex } from './name-index';

/** Every rendered SLS, in the order in which rendering began, with the names that it directly includes. */
export type Includes = ReadonlyMap<string, readonly string[]>;

/** What `sls:` targets stand for. */
export class SlsFiles {
  readonly #groups: Groups;
  readonly #names: NameIndex<string>;
  readonly #states = new Map<string, number[]>();
  readonly #covered = new Map<string, Reference>();
  /** How many files had begun rendering when each began and when it ended. Those between, it brought in. */
  readonly #spans = new Map<string, { readonly first: number; last: number }>();

  constructor(states: readonly DeclaredState[], includes: Includes, groups: Groups) {
    this.#groups = groups;
    states.forEach(({ sls }, index) => addTo(this.#states, sls, index));
    const names = [...new Set([...includes.keys(), ...this.#states.keys()])];
    this.#names = new NameIndex(names.map((name) => [name, name]));
    this.#cover(names, includes);
  }

  names(): Iterable<string> {
    return this.#names.names();
  }

  /** As in Salt, an exact name reaches into what the file includes, and a glob does not. */
  withIncludes(pattern: string): Reference | undefined {
    return this.#covered.get(pattern) ?? this.ownStates(pattern);
  }

  /** Whether `outer` was the first to include `inner`, directly or not. */
  hasBroughtIn(outer: string, inner: string): boolean {
    const [span, rank] = [this.#spans.get(outer), this.#spans.get(inner)?.first];
    return span !== undefined && rank !== undefined && span.first < rank && rank <= span.last;
  }

  /** The states written in the matching files. A file with none stands for what it includes. */
  ownStates(pattern: string): Reference | undefined {
    const files = this.#names.matching(pattern);
    if (files.length === 0) return undefined;
    const own = files.flatMap((file) => this.#states.get(file) ?? []);
    return this.#groups.of(own.length > 0 ? own : files.flatMap((file) => this.#covered.get(file) ?? []));
  }

  /**
   * In Salt a file covers only the includes that it was the first to bring in, so a service that watches its config
   * file's SLS does not restart for the package. Here a file with no states of its own covers them all.
   */
  #cover(names: readonly string[], includes: Includes): void {
    const firstIncluder = new Map<string, string | undefined>();
    const path: string[] = [];
    postOrder(names, {
      childrenOf: (file) => {
        this.#spans.set(file, { first: this.#spans.size, last: Infinity });
        firstIncluder.set(file, path.at(-1));
        path.push(file);
        return (includes.get(file) ?? []).filter((name) => includes.has(name));
      },
      onFinish: (file) => {
        path.pop();
        const span = this.#spans.get(file);
        if (span) span.last = this.#spans.size - 1;
        const own = this.#states.get(file) ?? [];
        const included = (includes.get(file) ?? [])
          .filter((name) => own.length === 0 || firstIncluder.get(name) === file)
          .flatMap((name) => this.#covered.get(name) ?? []);
        this.#covered.set(file, this.#groups.of([...included, ...own]));
      },
    });
  }
}
