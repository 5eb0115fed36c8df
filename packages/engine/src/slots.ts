import { isDict, isList, traverse, typeName, type Dict, type FunctionCaller, type Value } from '@brine/core';
import { parseSlot, SLOT_PREFIX } from './slot-syntax';

// As in Salt, a slot is an argument, an item of its list, or a value of a mapping in either place. Deeper text is data.

export function hasSlots(args: Dict): boolean {
  for (const value of args.values()) if (isList(value) ? value.some(holdsSlot) : holdsSlot(value)) return true;
  return false;
}

/** A copy of `args` with each slot replaced by its answer, asked in the order written. */
export async function fillSlots(args: Dict, functions: FunctionCaller, warnings: Set<string>): Promise<Dict> {
  const fillText = (value: Value): Promise<Value> => evaluate(value, functions, warnings);
  const fillItem = (item: Value): Promise<Value> => (isDict(item) ? mapValues(item, fillText) : fillText(item));
  return mapValues(args, async (value) => {
    if (!isList(value)) return fillItem(value);
    const items: Value[] = [];
    for (const item of value) items.push(await fillItem(item));
    return items;
  });
}

function isSlot(value: Value): value is `${typeof SLOT_PREFIX}${string}` {
  return typeof value === 'string' && value.startsWith(SLOT_PREFIX);
}

function holdsSlot(value: Value): boolean {
  return isDict(value) ? [...value.values()].some(isSlot) : isSlot(value);
}

async function mapValues(mapping: Dict, change: (value: Value) => Promise<Value>): Promise<Dict> {
  const changed: Dict = new Map();
  for (const [key, value] of mapping) changed.set(key, await change(value));
  return changed;
}

async function evaluate(value: Value, functions: FunctionCaller, warnings: Set<string>): Promise<Value> {
  if (!isSlot(value)) return value;
  const slot = parseSlot(value);
  if (!slot) {
    warnings.add(`'${value}' was left as text, because a slot is written __slot__:salt:module.function(arguments)`);
    return value;
  }
  const answer = await functions.call(slot.call);
  const picked = slot.path === undefined ? answer : (traverse(answer, slot.path, '.') ?? null);
  if (slot.suffix === undefined) return picked;
  if (typeof picked === 'string') return picked + slot.suffix;
  warnings.add(`nothing was appended in '${value}', because its value is of type ${typeName(picked)}, not text`);
  return picked;
}
