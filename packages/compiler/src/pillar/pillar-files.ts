import type { TreeSettings } from '@brine/config';
import { isDict, isList, isTruthy, str, typeName, type Dict, type Kwargs, type Value } from '@brine/core';
import { absoluteName, type Mention, type SlsFile } from '../sls/sls-file';
import type { SlsTree } from '../sls/sls-tree';
import type { PillarAssignment } from '../top/pillar-top';
import { mergePillar } from './merge';

/** Notes a fault, under a heading that holds nothing from pillar. */
export type ReportFault = (heading: string, error: unknown) => void;

interface Include {
  readonly name: string;
  readonly mention: Mention;
  readonly defaults?: Kwargs;
  /** The path under which the file's data goes: `app:db`. */
  readonly key?: string | undefined;
}

/** Renders and merges the pillar files of one environment. */
export class PillarFiles {
  /** Each rendered file's own data. As in Salt, that is all that a second include of the file brings. */
  readonly #rendered = new Map<string, Dict>();

  constructor(
    private readonly tree: SlsTree,
    private readonly assignment: PillarAssignment,
    private readonly settings: TreeSettings,
    private readonly report: ReportFault,
  ) {}

  async mergeInto(pillar: Dict): Promise<void> {
    const { saltenv, wanted } = this.assignment;
    for (const { name, mention } of wanted) {
      for (const sls of await this.tree.expand(saltenv, name)) {
        mergePillar(pillar, await this.#load(sls, mention, new Map()), this.settings);
      }
    }
  }

  async #load(sls: string, mention: Mention | undefined, defaults: Kwargs): Promise<Dict> {
    const { saltenv, optional } = this.assignment;
    this.#rendered.set(sls, new Map());
    try {
      const source = await this.tree.find(saltenv, sls, mention);
      if (source) return await this.#withIncludes(await this.tree.render(source, { variables: defaults }), defaults);
      if (!optional.has(sls)) {
        const heading = `Specified SLS '${sls}' in environment '${saltenv}' is not available`;
        this.report(heading, await this.tree.missing(saltenv, sls, mention));
      }
    } catch (error) {
      this.report(`Rendering SLS '${sls}' failed`, error);
    }
    return new Map();
  }

  async #withIncludes(file: SlsFile, inherited: Kwargs): Promise<Dict> {
    if (!isTruthy(file.value)) return new Map();
    if (!isDict(file.value)) throw file.fault(`a pillar file must be a mapping, not a ${typeName(file.value)}`);
    const own = new Map(file.value);
    own.delete('include');
    this.#rendered.set(file.source.sls, own);
    if (!file.value.has('include')) return own;

    const included: Dict[] = [];
    let defaults = inherited;
    for (const include of includesOf(file, file.value)) {
      // As in Salt, an entry with no options keeps the defaults that were last given.
      defaults = include.defaults ?? defaults;
      for (const sls of await this.#namesFor(include, file)) {
        const data = this.#rendered.get(sls) ?? (await this.#load(sls, include.mention, defaults));
        if (data.size > 0) included.push(nested(data, include.key));
      }
    }
    const layers = this.settings.pillar_includes_override_sls ? [own, ...included] : [...included, own];
    return layers.reduce<Dict>((merged, layer) => mergePillar(merged, layer, this.settings), new Map());
  }

  /** As in Salt, a relative name also brings in the file of that name at the top of the roots. */
  async #namesFor({ name }: Include, file: SlsFile): Promise<string[]> {
    const { saltenv } = this.assignment;
    const dotted = name.replaceAll('/', '.');
    const bare = dotted.replace(/^\.+/, '');
    if (bare === dotted) return this.tree.expand(saltenv, dotted);
    const candidates = [...new Set([bare, absoluteName(dotted, file.source) ?? bare])];
    const present: string[] = [];
    for (const candidate of candidates) {
      for (const sls of await this.tree.expand(saltenv, candidate)) {
        if (await this.tree.find(saltenv, sls)) present.push(sls);
      }
    }
    return present.length > 0 ? present : candidates.slice(-1);
  }
}

function includesOf(file: SlsFile, data: Dict): Include[] {
  const entries = data.get('include');
  if (!isList(entries)) throw file.fault("'include' must be a list of SLS names", [data, 'include']);
  return entries.map((entry, index) => {
    const mention: Mention = { how: 'included from', file, spot: [entries, index] };
    if (typeof entry === 'string') return { name: entry, mention };
    const [name, options] = (isDict(entry) ? [...entry][0] : undefined) ?? [];
    const defaults = isDict(options) ? (options.get('defaults') ?? new Map<Value, Value>()) : undefined;
    if (typeof name !== 'string' || !isDict(options) || !isDict(defaults)) {
      throw file.fault("an include must be a name, or a name with a 'key' or a mapping of 'defaults'", mention.spot);
    }
    const key = options.get('key') ?? null;
    const variables = new Map(Array.from(defaults, ([variable, value]) => [str(variable), value]));
    return { name, mention, defaults: variables, key: isTruthy(key) ? str(key) : undefined };
  });
}

function nested(data: Dict, key: string | undefined): Dict {
  return (key?.split(':') ?? []).reduceRight((inner: Dict, step) => new Map([[step, inner]]), data);
}
