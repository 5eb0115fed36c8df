import { describePlace, isDict, isList, isTruthy, str, typeName, type Dict, type Value } from '@brine/core';
import type { DeclaredState, FinishedSls } from '@brine/core';
import type { Faults } from '../sls/faults';
import { absoluteName, type Mention, type SlsFile, type SlsSource } from '../sls/sls-file';
import type { SlsTree } from '../sls/sls-tree';
import type { Assignments } from '../top/top-file';
import { argumentName, readDeclaration, type Declaration } from './declaration';

const FIRST_AUTO_ORDER = 10_000;

/** Salt's "high data": what the files of one run declare, before `extend`, `exclude` and `names` take effect. */
export interface HighData {
  readonly declarations: Map<string, Declaration>;
  readonly extensions: Declaration[];
  readonly exclusions: Value[];
  /** Every rendered SLS, with the names that it directly includes. */
  readonly includes: Map<string, string[]>;
  /** The states of the included files that were skipped, because a run that encloses this one has run them. */
  readonly inherited: DeclaredState[];
}

export interface ReaderOptions {
  readonly ordersAsWritten: boolean;
  readonly render: (source: SlsSource) => Promise<SlsFile>;
  /** Given for a delayed render. */
  readonly findFinished?: ((saltenv: string, sls: string) => Promise<FinishedSls | undefined>) | undefined;
}

/** Renders state files and all that they include, each once. */
export class HighDataReader {
  readonly high: HighData = {
    declarations: new Map(),
    extensions: [],
    exclusions: [],
    includes: new Map(),
    inherited: [],
  };
  readonly #seen = new Set<string>();
  #nextOrder = FIRST_AUTO_ORDER;

  constructor(
    private readonly tree: SlsTree,
    private readonly faults: Faults,
    private readonly options: ReaderOptions,
  ) {}

  async addAssigned(assignments: Assignments): Promise<void> {
    for (const [saltenv, wanted] of assignments) {
      for (const { name, mention } of wanted) await this.#addMatching(saltenv, name, mention);
    }
  }

  /** Starts from a delayed file or block. An include that leads back to a delayed file does not read it again. */
  addRoot(file: SlsFile, isWholeFile: boolean): Promise<void> {
    if (isWholeFile) this.#seen.add(keyOf(file.source.saltenv, file.source.sls));
    return this.addFile(file);
  }

  async addFile(file: SlsFile): Promise<void> {
    const { value, source } = file;
    if (!this.high.includes.has(source.sls)) this.high.includes.set(source.sls, []);
    if (!isTruthy(value)) return;
    if (!isDict(value)) {
      throw file.fault(`SLS '${source.sls}' must be a mapping from IDs to states, not a ${typeName(value)}`);
    }
    const own = [...value.keys()].flatMap((key) => this.faults.attempt(() => this.#addEntry(file, value, key)) ?? []);
    const includes = this.faults.attempt(() => listAt(file, value, 'include')) ?? [];
    for (const index of includes.keys()) await this.faults.settle(this.#include(file, includes, index));
    // A file's states run after those that it includes.
    if (this.options.ordersAsWritten) for (const declaration of own) this.#number(declaration);
  }

  async #addMatching(saltenv: string, name: string, mention: Mention | undefined): Promise<string[]> {
    const names = await this.tree.expand(saltenv, name);
    for (const sls of names) await this.faults.settle(this.#addNamed(saltenv, sls, mention));
    return names;
  }

  async #addNamed(saltenv: string, sls: string, mention: Mention | undefined): Promise<void> {
    const key = keyOf(saltenv, sls);
    if (this.#seen.has(key) || this.faults.isFull) return;
    this.#seen.add(key);
    const finished = await this.options.findFinished?.(saltenv, sls);
    if (finished) return this.#inherit(finished, saltenv, sls, mention);
    const source = await this.tree.find(saltenv, sls, mention);
    if (!source) throw await this.tree.missing(saltenv, sls, mention);
    await this.addFile(await this.options.render(source));
  }

  async #inherit(
    { states, includes }: FinishedSls,
    saltenv: string,
    sls: string,
    mention: Mention | undefined,
  ): Promise<void> {
    this.high.includes.set(sls, [...includes]);
    for (const state of states)
      this.high.inherited.push({ ...state, sls, saltenv, args: new Map(), isInherited: true });
    for (const name of includes) await this.#addNamed(saltenv, name, mention);
  }

  async #include(file: SlsFile, includes: readonly Value[], index: number): Promise<void> {
    const mention: Mention = { how: 'included from', file, spot: [includes, index] };
    const entry = includes[index];
    const [saltenv, name] = (isDict(entry) ? [...entry].at(-1) : undefined) ?? [file.source.saltenv, entry];
    if (typeof name !== 'string') {
      throw file.fault("an include must be an SLS name, or 'ENVIRONMENT: NAME'", mention.spot);
    }
    const absolute = absoluteName(name, file.source);
    if (absolute === undefined) throw file.fault(`the include '${name}' climbs above the file roots`, mention.spot);
    const names = await this.#addMatching(str(saltenv), absolute, mention);
    for (const sls of names) this.high.includes.get(file.source.sls)?.push(sls);
  }

  /** The keys in double underscores are how `state.show_sls` prints `extend` and `exclude`. */
  #addEntry(file: SlsFile, data: Dict, key: Value): Declaration | undefined {
    if (key === 'extend') this.#addExtensions(file, data, data.get(key));
    else if (key === '__extend__') for (const each of listAt(file, data, key)) this.#addExtensions(file, data, each);
    else if (key === 'exclude' || key === '__exclude__') {
      for (const exclusion of listAt(file, data, key)) this.high.exclusions.push(exclusion);
    } else if (key !== 'include' && !str(key).startsWith('__')) return this.#declare(readDeclaration(file, data, key));
    return undefined;
  }

  #addExtensions(file: SlsFile, data: Dict, extensions: Value | undefined): void {
    if (!isDict(extensions)) throw file.fault("'extend' must be a mapping from IDs to states", [data, 'extend']);
    for (const id of extensions.keys()) this.high.extensions.push(readDeclaration(file, extensions, id));
  }

  #declare(declaration: Declaration): Declaration {
    const { id, file, spot } = declaration;
    const other = this.high.declarations.get(id);
    if (other) {
      const where = `SLS '${other.saltenv}:${other.sls}' (${describePlace(other.file.placeOf(other.spot))})`;
      throw file.fault(`conflicting ID '${id}': IDs must be unique in a run, and ${where} has this one too`, spot);
    }
    this.high.declarations.set(id, declaration);
    return declaration;
  }

  #number({ parts }: Declaration): void {
    for (const part of parts.values()) {
      if (!part.items.some((item) => argumentName(item) === 'order')) part.autoOrder = this.#nextOrder++;
    }
  }
}

function keyOf(saltenv: string, sls: string): string {
  return `${saltenv}\0${sls}`;
}

function listAt(file: SlsFile, data: Dict, key: string): Value[] {
  const list = data.has(key) ? data.get(key) : [];
  if (isList(list)) return list;
  throw file.fault(`'${key}' must be a list, each entry after a dash`, [data, key]);
}
