import { BrineError, describeError, didYouMean, isDict, isList, isTruthy, str, typeName } from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { compileTarget, parseTarget, TARGET_TYPES, type TargetedMinion, type TargetType } from '@brine/target';
import type { Mention, SlsFile, Spot } from '../sls/sls-file';
import type { SlsTree } from '../sls/sls-tree';

/** An SLS name or glob that a top file or the operator asks for. */
export interface Wanted {
  readonly name: string;
  readonly mention?: Mention | undefined;
}

/** The names that apply to one minion, by environment. */
export type Assignments = Map<string, Wanted[]>;

/** One target of a top file, with all that is listed under it. */
export interface TopEntry {
  readonly file: SlsFile;
  readonly spot: Spot;
  readonly expression: string;
  /** Names, and mappings such as `match: grain`, in the order written. */
  readonly items: readonly { readonly value: Value; readonly mention: Mention }[];
}

/** An environment's top file and those that it includes, or none. */
export async function readTopFiles(tree: SlsTree, saltenv: string, topFile: string): Promise<SlsFile[]> {
  const source = await tree.read({ sls: '', saltenv, path: topFile.replace(/^(salt:)?\/+/, '') });
  if (!source) return [];
  const top = await tree.render(source);
  const data = dataOf(top);
  const includes = data.get('include') ?? [];
  if (!isList(includes)) throw top.fault("'include' must be a list of SLS names", [data, 'include']);

  const included = new Map<string, SlsFile>();
  for (const [index, name] of includes.entries()) {
    const mention: Mention = { how: 'included from', file: top, spot: [includes, index] };
    for (const sls of await tree.expand(saltenv, str(name))) {
      const found = included.has(sls) ? undefined : await tree.find(saltenv, sls, mention);
      if (found) included.set(sls, await tree.render(found));
    }
  }
  return [top, ...included.values()];
}

/** The environments that a top file has a section for. */
export function sectionsOf(file: SlsFile): { readonly saltenv: string; readonly entries: () => TopEntry[] }[] {
  const data = dataOf(file);
  return [...data]
    .filter(([key]) => key !== 'include')
    .map(([key, targets]) => ({ saltenv: str(key), entries: () => entriesOf(file, targets, [data, key]) }));
}

export function entriesOf(file: SlsFile, targets: Value, spot: Spot): TopEntry[] {
  if (!isDict(targets)) throw file.fault(`'${str(spot[1])}' must hold targets, each with a list of SLS names`, spot);
  return Array.from(targets, ([target, items]): TopEntry => {
    const expression = str(target);
    if (!isList(items)) throw file.fault(`the target '${expression}' must hold a list of SLS names`, [targets, target]);
    return {
      file,
      spot: [targets, target],
      expression,
      items: items.map((value, index) => ({ value, mention: { how: 'named in', file, spot: [items, index] } })),
    };
  });
}

/** The value of an item such as `match: grain`. Of several, the last counts. */
export function optionOf({ items }: TopEntry, option: string): Value | undefined {
  return items.map(({ value }) => (isDict(value) ? value.get(option) : undefined)).findLast((set) => set !== undefined);
}

export function selects(entry: TopEntry, minion: TargetedMinion, nodegroups: Dict): boolean {
  const { expression, file, spot } = entry;
  const type = matchTypeOf(entry);
  // One top file often serves several masters, not all of which define every group.
  if (type === 'nodegroup' && ![...nodegroups.keys()].map(str).includes(expression)) return false;
  try {
    return compileTarget(parseTarget(expression, { type, nodegroups }))(minion) === true;
  } catch (error) {
    throw error instanceof BrineError ? file.fault(describeError(error), spot) : error;
  }
}

function matchTypeOf(entry: TopEntry): TargetType {
  const written = str(optionOf(entry, 'match') ?? 'compound');
  const type = TARGET_TYPES.find((each) => each === written);
  if (type) return type;
  const advice = didYouMean(written, TARGET_TYPES) || `; the types are ${TARGET_TYPES.join(', ')}`;
  throw entry.file.fault(`there is no match type '${written}'${advice}`, entry.spot);
}

function dataOf(file: SlsFile): Dict {
  if (isDict(file.value)) return file.value;
  if (!isTruthy(file.value)) return new Map();
  throw file.fault(`a top file must be a mapping from environments to targets, not a ${typeName(file.value)}`);
}
