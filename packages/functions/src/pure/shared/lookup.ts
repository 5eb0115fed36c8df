import { BrineError, deepCopy, isDict, isList, isTruthy, matchesGlob, mergeInto, stepInto } from '@brine/core';
import { storedKey, str, traverse, typeName, type Dict, type MergeOptions, type Value } from '@brine/core';
import { anything, either, listOf, mapping, optional, required, text } from '../../declare/parameters';

export type Path = string | readonly string[];

export const pathParameter = required(either(text, listOf(text)), 'The keys that lead to the value: `app:ports:0`.');
export const delimiterParameter = optional(text, 'What parts the keys of a path.', ':');
export const defaultParameter = optional(anything, 'The answer where there is no such value.', '');

export function stepsOf(path: Path, delimiter: string): readonly string[] {
  if (delimiter === '') throw new BrineError('the delimiter must not be empty');
  return typeof path === 'string' ? path.split(delimiter) : path;
}

/** The value at a path. It is the data's own, so that a change to it is seen by all who look later. */
export function valueAt(root: Value, path: Path, delimiter = ':'): Value | undefined {
  let current: Value | undefined = root;
  for (const step of stepsOf(path, delimiter)) current = current === undefined ? undefined : stepInto(current, step);
  return current;
}

/** `??` would not do: None is a value that was found. */
export function orDefault(found: Value | undefined, fallback: Value): Value {
  return found === undefined ? fallback : found;
}

export function valuesAt(root: Dict, paths: readonly string[], fallback: Value, delimiter: string): Dict {
  return new Map(paths.map((path) => [path, orDefault(valueAt(root, path, delimiter), fallback)]));
}

export const tableParameter = required(mapping, 'The entries to choose from, each under a glob.');

export const choiceParameters = {
  merge: optional(anything, 'A mapping to merge over the chosen entry.', null),
  default: optional(anything, 'The key of the entry to choose when none matches.', 'default'),
  base: optional(anything, 'The key of an entry to merge the chosen one over.', null),
};

interface Choice {
  readonly lookup_dict: Dict;
  readonly merge: Value;
  readonly default: Value;
  readonly base: Value;
}

/** The entry of a table that the value at `path` selects, for `grains.filter_by` and `pillar.filter_by`. */
export function chooseEntry(data: Dict, path: string, choice: Choice): Value {
  const table = choice.lookup_dict;
  const chosen = matchingEntry(table, orDefault(traverse(data, path), [])) ?? entryOf(table, choice.default);
  const base = isTruthy(choice.base) ? entryOf(table, choice.base) : null;
  if (chosen === null || !isDict(base)) return mergedOver(chosen ?? base, choice.merge);
  return mergedOver(mergeInto(deepCopy(base), requireMapping(chosen, 'the chosen entry')), choice.merge);
}

export function entryOf(table: Dict, key: Value): Value {
  return table.get(storedKey(table, key)) ?? null;
}

/** As in Salt, the entry itself is changed, unless it is a copy made for a `base`. */
export function mergedOver(entry: Value, overrides: Value, options?: MergeOptions): Value {
  if (!isTruthy(overrides)) return entry;
  const update = requireMapping(overrides, "the argument 'merge'");
  return entry === null ? update : mergeInto(requireMapping(entry, 'the chosen entry'), deepCopy(update), options);
}

function matchingEntry(table: Dict, selector: Value): Value {
  for (const candidate of isList(selector) ? selector : [selector]) {
    const entry = [...table].find(([key]) => matchesGlob(str(key), str(candidate)))?.[1] ?? null;
    if (entry !== null) return entry;
  }
  return null;
}

function requireMapping(value: Value, what: string): Dict {
  if (!isDict(value))
    throw new BrineError(`filter_by can only merge mappings, and ${what} is of type ${typeName(value)}`);
  return value;
}
