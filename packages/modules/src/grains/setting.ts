import { BrineError, deepCopy, dict, isDict, isList, str, traverse, type Dict, type Value } from '@brine/core';

export interface Setting {
  readonly key: string;
  readonly delimiter: string;
  readonly force?: boolean;
  readonly destructive?: boolean;
}

export class Obstacle extends BrineError {}

const isContainer = (value: Value | undefined): boolean => isDict(value) || isList(value);

/** `holder` with `value` at the path `steps`. An undefined value removes the last step. */
function withValue(holder: Value, steps: readonly string[], value: Value | undefined, setting: Setting): Value {
  const [step = '', ...deeper] = steps;
  if (isList(holder)) {
    const index = holder.findIndex((item) => item === step || (isDict(item) && item.has(step)));
    const item = withValue(holder[index] ?? dict(), steps, value, setting);
    const replacement = isDict(item) && item.size === 0 ? [] : [item];
    return holder.toSpliced(index < 0 ? holder.length : index, 1, ...replacement);
  }
  if (!isDict(holder) && holder !== step && holder !== null && !setting.force)
    throw new Obstacle(`'${setting.key}' lies below the value '${str(holder)}'. Use 'force=True' to overwrite.`);
  const result: Dict = new Map(isDict(holder) ? holder : []);
  const inner = deeper.length > 0 ? withValue(result.get(step) ?? dict(), deeper, value, setting) : value;
  if (inner === undefined) result.delete(step);
  else result.set(step, inner);
  return result;
}

/** The whole grain, by its name, as it is with `value` at a path. */
export function grainWith(value: Value, setting: Setting, grains: Dict): Dict {
  const [name = '', ...steps] = setting.key.split(setting.delimiter);
  const removes = value === null && setting.destructive === true;
  const holder = grains.get(name) ?? dict();
  const grain = steps.length > 0 ? withValue(holder, steps, removes ? undefined : value, setting) : value;
  return new Map([[name, deepCopy(grain)]]);
}

/** Without `force`, a list or mapping neither replaces a value nor is replaced. */
export function checkReplaceable(value: Value, { key, delimiter, force }: Setting, grains: Dict): void {
  const present = traverse(grains, key, delimiter) ?? null;
  if (force || present === null || !(isContainer(present) || isContainer(value))) return;
  throw new Obstacle(
    `The key '${key}' exists, and its old or new value is a dict or a list. Use 'force=True' to overwrite.`,
  );
}
