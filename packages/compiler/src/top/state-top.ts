import type { TreeSettings } from '@brine/config';
import { isDict, str, type Dict } from '@brine/core';
import type { TargetedMinion } from '@brine/target';
import type { SlsFile } from '../sls/sls-file';
import type { SlsTree } from '../sls/sls-tree';
import { entriesOf, readTopFiles, sectionsOf, selects, type Assignments, type TopEntry } from './top-file';

/** Each environment's own top files. */
type TopFiles = ReadonlyMap<string, readonly SlsFile[]>;

/** The entries that count, by environment and then by target. */
type MergedTop = Map<string, Map<string, TopEntry>>;

/** What the top files of the state roots give to a minion. Throws a `BrineError` for a fault in one. */
export async function assignStates(
  tree: SlsTree,
  minion: TargetedMinion,
  settings: TreeSettings,
): Promise<Assignments> {
  const files = new Map<string, SlsFile[]>();
  for (const saltenv of topEnvironments(tree, settings)) {
    files.set(saltenv, await readTopFiles(tree, saltenv, settings.state_top));
  }
  const assigner = new Assigner(tree, minion, settings.nodegroups);
  for (const [saltenv, entries] of mergeTopFiles(files, settings)) {
    if (settings.saltenv === null || saltenv === settings.saltenv) assigner.consider(saltenv, entries.values());
  }
  return assigner.assignments;
}

function topEnvironments({ roots }: SlsTree, { saltenv, state_top_saltenv, env_order }: TreeSettings): Set<string> {
  const only = saltenv ?? state_top_saltenv;
  if (only !== null) return new Set([only]);
  return new Set(
    env_order.length > 0 ? env_order.filter((name) => roots.hasEnvironment(name)) : ['base', ...roots.environments()],
  );
}

function mergeTopFiles(files: TopFiles, { top_file_merging_strategy: strategy, default_top }: TreeSettings): MergedTop {
  const merged: MergedTop = new Map();
  const take = (from: readonly SlsFile[], isWanted: (saltenv: string) => boolean): void => {
    for (const { saltenv, entries } of from.flatMap(sectionsOf)) {
      if (!isWanted(saltenv)) continue;
      for (const entry of entries()) {
        const targets = merged.get(saltenv) ?? new Map<string, TopEntry>();
        const earlier = strategy === 'merge_all' ? targets.get(entry.expression) : undefined;
        merged.set(saltenv, targets.set(entry.expression, earlier ? joined(earlier, entry) : entry));
      }
    }
  };
  if (strategy === 'merge') take(files.get('base') ?? [], () => true);
  for (const [home, own] of files) {
    if (strategy === 'merge_all') take(own, () => true);
    else if (strategy === 'merge') take(own, (saltenv) => saltenv === home && !merged.has(saltenv));
    else take(own.flatMap(sectionsOf).length > 0 ? own : (files.get(default_top) ?? []), (saltenv) => saltenv === home);
  }
  return merged;
}

function joined(earlier: TopEntry, later: TopEntry): TopEntry {
  const present = new Set(earlier.items.map(({ value }) => value));
  return { ...later, items: [...earlier.items, ...later.items.filter(({ value }) => !present.has(value))] };
}

class Assigner {
  readonly assignments: Assignments = new Map();

  constructor(
    private readonly tree: SlsTree,
    private readonly minion: TargetedMinion,
    private readonly nodegroups: Dict,
  ) {}

  consider(saltenv: string, entries: Iterable<TopEntry>): void {
    for (const entry of entries) if (selects(entry, this.minion, this.nodegroups)) this.#assign(saltenv, entry);
  }

  #assign(saltenv: string, { file, items }: TopEntry): void {
    const wanted = this.#wantedIn(saltenv);
    for (const { value, mention } of items) {
      if (typeof value === 'string' && value !== '') wanted.push({ name: value, mention });
      else if (!isDict(value)) throw file.fault('an SLS name must be text; it may need quotes', mention.spot);
      else {
        for (const [key, inner] of value) {
          if (key === 'subfilter') this.consider(saltenv, entriesOf(file, inner, [value, key]));
          else if (this.#isEnvironment(str(key))) this.#wantedIn(str(key)).push({ name: str(inner), mention });
        }
      }
    }
  }

  #isEnvironment(name: string): boolean {
    return this.tree.roots.environments().includes(name);
  }

  #wantedIn(saltenv: string) {
    const wanted = this.assignments.get(saltenv) ?? [];
    this.assignments.set(saltenv, wanted);
    return wanted;
  }
}
