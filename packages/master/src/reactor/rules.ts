import { isAbsolute } from 'node:path';
import { stateFileRoots } from '@brine/compiler';
import { findFiles, type MasterSettings, type WrittenEntry } from '@brine/config';
import { BrineError, compileGlob, describeError, isList, parseSaltUrl, repr } from '@brine/core';

export interface Rule {
  /** Its entry's file and line. */
  readonly where: string;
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

/** A sentence on each reaction file that is not there. Its entry stays in force, since the file may yet be written. */
export function absentFiles(rules: readonly Rule[], settings: MasterSettings): string[] {
  const roots = stateFileRoots(settings);
  const isThere = (file: string): boolean => {
    const address = parseSaltUrl(file);
    // What git holds is not known before a fetch.
    if (address && settings.git?.gitfs.length) return true;
    return address
      ? roots.localPath(address.saltenv ?? 'base', address.path) !== undefined
      : findFiles(file, '/').length > 0;
  };
  return rules.flatMap(({ where, files }) =>
    files.flatMap((file) => {
      try {
        return isThere(file) ? [] : [`${where}: the reaction file ${file} does not exist`];
      } catch (error) {
        return [`${where}: the reaction file ${file} cannot be read: ${describeError(error)}`];
      }
    }),
  );
}

function ruleOf({ name, value, where }: WrittenEntry): Rule {
  if (name === '') throw new BrineError(`expected a tag with its reaction files, but found ${repr(value)}`);
  const files = (isList(value) ? value : [value]).map((file) => {
    if (typeof file === 'string' && (isAbsolute(file) || file.startsWith('salt://'))) return file;
    throw new BrineError(
      `a reaction file of '${name}' must be an absolute path or begin with salt://, not ${repr(file)}`,
    );
  });
  return { where, matches: compileGlob(name), files };
}
