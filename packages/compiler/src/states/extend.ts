import { didYouMean, isDict, isList, REQUISITE_KINDS, type Value } from '@brine/core';
import type { Faults } from '../sls/faults';
import { argumentName, type Declaration, type Part } from './declaration';

/** An extension adds to these lists, and replaces any other argument, the `_in` forms too. */
const APPENDED = new Set<Value | undefined>([...REQUISITE_KINDS, 'listen']);

/** Applies each `extend` to the declaration that it names, in place. */
export function applyExtensions(
  declarations: ReadonlyMap<string, Declaration>,
  extensions: readonly Declaration[],
  faults: Faults,
): void {
  let byArgument: Map<string, Declaration[]> | undefined;
  const named = ({ id, parts }: Declaration): Declaration[] => {
    const [module = ''] = parts.keys();
    return (byArgument ??= indexByArgument(declarations)).get(`${module}\0${id}`) ?? [];
  };
  for (const extension of extensions) {
    if (faults.isFull) return;
    const { id, file, spot } = extension;
    const exact = declarations.get(id);
    const [target, ...others] = exact ? [exact] : named(extension);
    if (!target) {
      const advice = didYouMean(id, declarations.keys()) || '; is an include missing?';
      faults.add(file.fault(`cannot extend '${id}': no state in this run has that ID or name${advice}`, spot));
    } else if (others.length > 0) {
      const ids = [target, ...others.slice(0, 4)].map((each) => `'${each.id}'`).join(', ');
      faults.add(file.fault(`cannot extend '${id}': it could mean any of the IDs ${ids}`, spot));
    } else for (const part of extension.parts.values()) extendDeclaration(target, part);
  }
}

/** As in Salt, any argument may stand for a state's name. */
function indexByArgument(declarations: ReadonlyMap<string, Declaration>): Map<string, Declaration[]> {
  const index = new Map<string, Declaration[]>();
  for (const declaration of declarations.values()) {
    for (const { module, items } of declaration.parts.values()) {
      for (const value of new Set(
        items.flatMap((item) => (isDict(item) && item.size === 1 ? [...item.values()] : [])),
      )) {
        if (typeof value !== 'string') continue;
        const key = `${module}\0${value}`;
        const holders = index.get(key) ?? [];
        index.set(key, holders);
        holders.push(declaration);
      }
    }
  }
  return index;
}

function extendDeclaration({ parts }: Declaration, extension: Part): void {
  const part = parts.get(extension.module);
  if (!part) parts.set(extension.module, extension);
  else for (const item of extension.items) extendItems(part.items, item);
}

function extendItems(items: Value[], item: Value): void {
  const name = argumentName(item);
  let isPlaced = false;
  for (const [index, present] of items.entries()) {
    const presentName = argumentName(present);
    const isSame = typeof item === 'string' ? typeof present === 'string' : name !== undefined && name === presentName;
    if (!isSame && !(name === 'name' && presentName === 'names')) continue;
    items[index] = APPENDED.has(name) ? appended(present, item, name ?? null) : item;
    isPlaced = true;
  }
  if (!isPlaced) items.push(item);
}

function appended(present: Value, item: Value, name: Value): Value {
  if (!isDict(present) || !isDict(item)) return item;
  const [before, added] = [present.get(name), item.get(name)];
  return isList(before) && isList(added) ? new Map(present).set(name, [...before, ...added]) : item;
}
