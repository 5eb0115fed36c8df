import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { andThen, deepCopy, delayedCallsOf, filesOfDelayedCall, hashLargeFile } from '@brine/core';
import { isDict, isList, isTruthy, slowGrainsOf, str, unwatched } from '@brine/core';
import type { Catalog, Dict, LocalFileSource, StateResult, Value } from '@brine/core';
import type { Alteration } from '@brine/functions';
import { completeContext, type MinionContext } from '../context';
import { execute, type CompiledRun, type Conduct, type OutlinedReport } from '../functions/state/execute';
import { footprintOf } from './footprints';
import { addressOf, catalogDigests, fileDigest, namedFiles } from './inputs';
import type { Digests, Findings, PlanKeys, Prediction } from './record';

/** A dry run that notes what it finds. One makes a plan, and another checks it. */
export class Rehearsal {
  readonly #context: MinionContext;
  readonly #keys: PlanKeys;
  readonly #renders = new Map<string, Catalog>();
  /** Each scope's catalog, with the numbers of its delayed calls that were rendered. */
  readonly #scopes = new Map<string | undefined, { catalog: Catalog; rendered: Set<number | undefined> }>();
  readonly #read = new Map<string, { saltenv: string; path: string }>();
  /** Where the master's files are on this host. Their hashes are known, so they are not hashed again. */
  readonly #copies = new Set<string | undefined>();
  readonly #written = new Map<string, Alteration['becomes']>();
  /** Later edits of such a file build on its salt, so only their predictions can be compared. */
  readonly #salted = new Set<string>();

  constructor(context: MinionContext, keys: PlanKeys) {
    this.#context = context;
    this.#keys = keys;
  }

  /** It works on copies of grains and pillar, which templates may change, so the catalog can still be run as compiled. */
  run(run: CompiledRun, conduct: Pick<Conduct, 'onResults' | 'aroundRender'> = {}): Promise<OutlinedReport> {
    const { files, jobVariables } = this.#context;
    const own = {
      files: this.#noting(files),
      grains: copyOfGrains(this.#context),
      jobVariables: new Map(jobVariables),
    };
    this.#scopes.set(run.scope, { catalog: run.catalog, rendered: new Set() });
    return execute({ ...run, pillar: deepCopy(run.pillar) }, completeContext({ ...this.#context, ...own }), {
      ...conduct,
      dryRun: true,
      onAlteration: ({ path, becomes, isSalted }) => {
        this.#written.set(path, becomes);
        if (isSalted) this.#salted.add(path);
      },
      aroundRender: async (callback, render) => {
        const rendered = await (conduct.aroundRender?.(callback, render) ?? render());
        this.#renders.set(renderName(callback), rendered.catalog);
        this.#scopes.get(callback.scope)?.rendered.add(callback.call);
        this.#scopes.set(rendered.scope, { catalog: rendered.catalog, rendered: new Set() });
        return { ...rendered, pillar: deepCopy(rendered.pillar) };
      },
    });
  }

  /** `known` holds the files that need not be noted again. */
  async findings(results: readonly StateResult[], known: Digests): Promise<Findings> {
    const { secrets } = this.#context.minion.upstream;
    this.#noteUnrendered();
    return {
      predictions: new Map(results.flatMap((result) => this.#predictionOf(result))),
      renders: new Map(
        Array.from(this.#renders, ([name, catalog]) => [name, catalogDigests(catalog, this.#keys, secrets)]),
      ),
      read: await this.#readFiles(known),
      written: await this.#writtenFiles(),
      found: await this.#foundOnHost(results),
    };
  }

  #predictionOf(state: StateResult): [string, Prediction][] {
    const { key, fields } = state;
    const [result, expected, changes = null] = ['result', 'presult', 'pchanges'].map((name) => fields.get(name));
    if (result === true) return [];
    if (result === false) return [[key, ['fail', null]]];
    const digest =
      isTruthy(changes) && !hasUnknownChanges(state) ? this.#keys.digest([fields.get('name'), changes]) : null;
    return [[key, [expected === null ? 'uncertain' : expected ? 'change' : 'change and fail', digest]]];
  }

  /** What a delayed render will give may be unknown, but the text that it renders has been reviewed. */
  #noteUnrendered(): void {
    for (const { catalog, rendered } of this.#scopes.values()) {
      for (const state of catalog.states) {
        const calls = delayedCallsOf(state).flatMap((call) => (call && !rendered.has(call.number) ? call : []));
        for (const path of calls.flatMap((call) => filesOfDelayedCall(call, state))) this.#note(state.saltenv, path);
      }
    }
  }

  async #readFiles(known: Digests): Promise<Digests> {
    const { files } = this.#context;
    const read: Digests = new Map();
    for (const catalog of this.#renders.values()) {
      for (const [address, digest] of await namedFiles(catalog, files, this.#keys)) read.set(address, digest);
    }
    for (const [address, { saltenv, path }] of this.#read) {
      const entry = known.has(address) ? undefined : await files.find(saltenv, path);
      if (entry) read.set(address, fileDigest(entry, this.#keys));
    }
    return read;
  }

  async #writtenFiles(): Promise<Digests> {
    const written: Digests = new Map();
    for (const [path, data] of this.#written) {
      if (typeof data === 'string' || this.#salted.has(path)) continue;
      if (!('copyOf' in data)) written.set(path, this.#keys.digest(data));
      else if (!this.#copies.has(data.copyOf) && statSync(data.copyOf, { throwIfNoEntry: false })?.isFile())
        written.set(path, this.#keys.digest(await hashLargeFile(data.copyOf, 'sha256')));
    }
    return written;
  }

  /** A state that only corrects a mode or an owner alters no contents, so its path is taken from its name. */
  async #foundOnHost(results: readonly StateResult[]): Promise<Digests> {
    const pending = results.filter(({ key, fields }) => key.startsWith('file_|-') && fields.get('result') === null);
    const nameOf = ({ fields }: StateResult): string => str(fields.get('name') ?? '');
    const unknown = new Set(pending.filter(hasUnknownChanges).map(nameOf));
    const found: Digests = new Map();
    for (const path of new Set([...pending.map(nameOf).filter(isAbsolute), ...this.#written.keys()])) {
      const isReplaced = (this.#written.get(path) ?? 'absent') !== 'absent';
      if (!unknown.has(path)) found.set(path, this.#keys.digest(await footprintOf(path, isReplaced)));
    }
    return found;
  }

  #note(saltenv: string, path: string): [string, string] {
    this.#read.set(addressOf(saltenv, path), { saltenv, path });
    return [saltenv, path];
  }

  #noting(files: LocalFileSource): LocalFileSource {
    return {
      environments: () => files.environments(),
      list: (saltenv) => files.list(saltenv),
      expect: (needs) => files.expect?.(needs),
      find: (...file) => files.find(...this.#note(...file)),
      read: (...file) => files.read(...this.#note(...file)),
      localPath: (...file) =>
        andThen(files.localPath(...this.#note(...file)), (copy) => {
          this.#copies.add(copy);
          return copy;
        }),
    };
  }
}

/** An uncertain prediction puts null for a change that it cannot tell, as in `diff: null`. */
function hasUnknownChanges({ fields }: StateResult): boolean {
  const holdsNull = (value: Value): boolean =>
    isDict(value) || isList(value) ? [...value.values()].some(holdsNull) : value === null;
  return fields.get('presult') === null && holdsNull(fields.get('pchanges') ?? null);
}

/** With what the compile's host calls have set, and without looking up a slow one. */
function copyOfGrains({ minion, grains, opts }: MinionContext): Dict {
  const [copy, slow] = [minion.grainsForJob(), new Set<Value>(slowGrainsOf({ opts }))];
  for (const [name, value] of unwatched(grains)) if (!slow.has(name)) copy.set(name, deepCopy(value));
  return copy;
}

/** The same in every run of one catalog. */
export function renderName({ caller, entry }: { caller: string; entry: number }): string {
  return `${caller} ${entry}`;
}
