import { isAbsolute } from 'node:path';
import type { WrittenEntry } from '@brine/config';
import { BrineError, compileGlob, describeError, isList, repr } from '@brine/core';

export interface Rule {
  readonly matches: (tag: string) => boolean;
  /** Absolute paths, which may be globs, and `salt://` addresses. */
  readonly files: readonly string[];
}

/** The entries of `reactor` that can be used, and a sentence on each of the others. */
export function loadRules(entries: readonly WrittenEntry[]): { rules: Rule[]; faults: string[] } {
  const rules: Rule[] = [];
  const faults: string[] = [];
  for (const entry of entries) {
    try {
      rules.push(ruleOf(entry));
    } catch (error) {
      faults.push(`${entry.where}: this reactor entry is not used: ${describeError(error)}`);
    }
  }
  return { rules, faults };
}

function ruleOf({ name, value }: WrittenEntry): Rule {
  if (name === '') throw new BrineError(`expected a tag with its reaction files, but found ${repr(value)}`);
  const files = (isList(value) ? value : [value]).map((file) => {
    if (typeof file === 'string' && (isAbsolute(file) || file.startsWith('salt://'))) return file;
    throw new BrineError(
      `a reaction file of '${name}' must be an absolute path or begin with salt://, not ${repr(file)}`,
    );
  });
  return { matches: compileGlob(name), files };
}
