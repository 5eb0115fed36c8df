import type { TreeSettings } from '@brine/config';
import { isTruthy, str } from '@brine/core';
import type { TargetedMinion } from '@brine/target';
import type { SlsTree } from '../sls/sls-tree';
import { optionOf, readTopFiles, sectionsOf, selects, type TopEntry, type Wanted } from './top-file';

export interface PillarAssignment {
  readonly saltenv: string;
  readonly wanted: readonly Wanted[];
  /** The names under a target with `ignore_missing`. */
  readonly optional: ReadonlySet<string>;
}

/** What the top files of the pillar roots give to a minion. Throws a `BrineError` for a fault in one. */
export async function assignPillar(
  tree: SlsTree,
  minion: TargetedMinion,
  settings: TreeSettings,
): Promise<PillarAssignment[]> {
  const merged = new Map<string, Map<string, TopEntry>>();
  for (const home of topEnvironments(tree, settings)) {
    for (const { saltenv, entries } of (await readTopFiles(tree, home, settings.state_top)).flatMap(sectionsOf)) {
      if (settings.pillarenv !== null && saltenv !== settings.pillarenv) continue;
      const targets = merged.get(saltenv) ?? new Map<string, TopEntry>();
      merged.set(saltenv, targets);
      for (const entry of entries()) targets.set(entry.expression, entry);
    }
  }
  return Array.from(merged, ([saltenv, targets]) => {
    const entries = [...targets.values()].sort((left, right) => orderOf(left) - orderOf(right));
    const forgiving = entries.filter((entry) => isTruthy(optionOf(entry, 'ignore_missing') ?? false));
    return {
      saltenv,
      wanted: namesIn(entries.filter((entry) => selects(entry, minion, settings.nodegroups))),
      optional: new Set(namesIn(forgiving).map(({ name }) => name)),
    };
  });
}

function topEnvironments({ roots }: SlsTree, settings: TreeSettings): Set<string> {
  const { pillarenv, saltenv, pillar_source_merging_strategy: strategy } = settings;
  if (pillarenv !== null) return new Set([pillarenv]);
  const own = saltenv ?? 'base';
  if (strategy === 'none') return new Set([own]);
  const named = roots.environments();
  const isDynamic = !named.includes(own) && roots.hasEnvironment(own);
  // With `__env__`, base exists only for a minion that asks for no other environment.
  return new Set([
    ...(named.includes('base') || own === 'base' ? ['base'] : []),
    ...named,
    ...(isDynamic ? [own] : []),
  ]);
}

function orderOf(entry: TopEntry): number {
  return Math.trunc(Number(str(optionOf(entry, 'order') ?? 0))) || 0;
}

/** Each name once, where it first comes. */
function namesIn(entries: readonly TopEntry[]): Wanted[] {
  const wanted = new Map<string, Wanted>();
  for (const { value: name, mention } of entries.flatMap(({ items }) => items)) {
    if (typeof name === 'string' && !wanted.has(name)) wanted.set(name, { name, mention });
  }
  return [...wanted.values()];
}
