import { isDict, isList, type Value } from './value';

/**
 * The value at a path such as `app:ports:0`, or undefined. In a list, a step names a key of the first mapping that
 * has it, or else an index. A step that reads as a number or boolean also finds the key of that type.
 */
export function traverse(root: Value, path: string, delimiter = ':'): Value | undefined {
  let current: Value | undefined = root;
  for (const step of path.split(delimiter)) {
    current = stepInto(current, step);
    if (current === undefined) return undefined;
  }
  return current;
}

/** One step of `traverse`. */
export function stepInto(value: Value, step: string): Value | undefined {
  if (isDict(value)) {
    const found = value.get(step);
    return found === undefined ? value.get(typedStep(step)) : found;
  }
  if (!isList(value)) return undefined;
  const key = /^[+-]?\d+$/.test(step) ? Number(step) : step;
  for (const item of value) if (isDict(item) && item.has(key)) return item.get(key);
  return typeof key === 'number' ? value.at(key) : undefined;
}

function typedStep(step: string): Value {
  if (/^-?\d+(\.\d*[1-9])?$/.test(step)) return Number(step);
  if (/^(true|yes|on)$/i.test(step)) return true;
  if (/^(None|null|~)$/.test(step)) return null;
  return /^(false|no|off)$/i.test(step) ? false : step;
}
