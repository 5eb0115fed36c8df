import { BrineError, equals, isDict, repr, typeName, type Value } from '@brine/core';
import { parseJsonSequence, parseYaml } from '@brine/formats';
import { LARGEST_FILE } from './text-file';

/** What `salt` printed for each minion: YAML, one JSON object, or one for each minion as it prints without `--static`. */
export function parseReturns(text: string, file: string): Map<string, Value> {
  const returns = new Map<string, Value>();
  for (const document of /^\s*\{\s*"/.test(text) ? jsonOrYaml(text, file) : [parseYaml(text, file)]) {
    if (document === null) continue;
    if (!isDict(document))
      throw new BrineError(`${file} must be a mapping whose keys are minions' ids, not a ${typeName(document)}`);
    for (const [key, value] of document) {
      if (typeof key !== 'string')
        throw new BrineError(`${file} has the key ${repr(key)} where a minion's id belongs; put the id in quotes`);
      const earlier = returns.get(key);
      if (earlier === undefined || isAbsence(earlier)) returns.set(key, value);
      else if (!isAbsence(value) && !equals(earlier, value))
        throw new BrineError(`${file} has two different entries for the minion '${key}'`);
    }
  }
  if (returns.size === 0) throw new BrineError(`${file} names no minion`);
  return returns;
}

/** What stands for the return of a minion that gave none: a sentence, or False from older releases of Salt. */
export function isAbsence(value: Value): value is string | false {
  return typeof value === 'string' || value === false;
}

export function describeAbsence(value: string | false): string {
  return value === false ? 'it did not return' : (value.trim().split('\n')[0] ?? '');
}

/** JSON that was edited by hand, with a comment or a last comma, is still YAML. */
function jsonOrYaml(text: string, file: string): Value[] {
  try {
    return parseJsonSequence(text, file, LARGEST_FILE);
  } catch (jsonFault) {
    try {
      return [parseYaml(text, file)];
    } catch {
      throw jsonFault;
    }
  }
}
