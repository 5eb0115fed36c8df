import { readdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import {
  BrineError,
  describePlace,
  equals,
  errorCode,
  isDict,
  isList,
  isTruthy,
  maskPasswords,
  merged,
} from '@brine/core';
import type { Dict, Place, Value } from '@brine/core';
import { fileError, readConfigFile, type ConfigFile } from './config-file';
import { findFiles } from './find-files';
import { DEFAULT_CONFIG_DIR, type Role } from './places';

const DEEPEST_INCLUDE = 16;

/** What one daemon's files say, merged but not yet checked. */
export interface WrittenConfig {
  readonly role: Role;
  /** The config folder, absolute. */
  readonly dir: string;
  readonly values: Dict;
  /** The files that were read. A later one outranks an earlier one. */
  readonly files: readonly ConfigFile[];
  readonly warnings: readonly string[];
}

/**
 * Reads the main file, then `default_include`, then `include`, and puts `overrides` last. Each of these replaces a
 * setting whole. Only among the files of one include are mappings merged and lists joined, as in Salt.
 */
export function readWrittenConfig(folder: string, role: Role, overrides: Dict = new Map()): WrittenConfig {
  const dir = resolve(folder);
  checkFolder(dir);
  const path = resolve(dir, role);
  const main = readConfigFile(path) ?? { path, values: new Map<Value, Value>(), placeOf: () => undefined };
  const reading: Reading = { files: [main], warnings: [] };
  const dropIns = main.values.has('default_include') ? patternsOf(main, 'default_include') : [`${role}.d/*.conf`];
  const dropInPaths = dropIns.flatMap((pattern) => findFiles(pattern, dir));
  const values = new Map([
    ...main.values,
    ...mergeFiles(dropInPaths, [path], reading),
    ...includedBy(main, [path], reading),
    ...overrides,
  ]);
  return { role, dir, values, ...reading };
}

/** Where the value at `path` was written, or failing that the nearest value around it. */
export function placeOfSetting(config: WrittenConfig, path: readonly Value[]): Place | undefined {
  const key = path.at(-1);
  const inForce = valueAt(config.values, path);
  if (key === undefined) return undefined;
  for (const file of config.files.toReversed()) {
    const container = valueAt(file.values, path.slice(0, -1));
    const written = valueAt(file.values, path);
    if ((isDict(container) || isList(container)) && isSourceOf(written, inForce)) return file.placeOf(container, key);
  }
  return placeOfSetting(config, path.slice(0, -1));
}

export function valueAt(values: Dict, path: readonly Value[]): Value | undefined {
  return path.reduce<Value | undefined>((container, key) => {
    if (isDict(container)) return container.get(key);
    return isList(container) && typeof key === 'number' ? container[key] : undefined;
  }, values);
}

/** A slip in indentation can make an address into a name, which messages quote. */
export function located(place: Place | undefined, message: string): string {
  return maskPasswords(place ? `${describePlace({ file: place.file, line: place.line })}: ${message}` : message);
}

// A list or mapping may have been merged from several files, of which any that gave something will do.
function isSourceOf(written: Value | undefined, inForce: Value | undefined): boolean {
  if (written === undefined || inForce === undefined) return false;
  return equals(written, inForce) || ((isDict(inForce) || isList(inForce)) && isTruthy(written));
}

function checkFolder(dir: string): void {
  try {
    readdirSync(dir);
  } catch (error) {
    // A host with no config at all can still run `salt-call --local`.
    if (dir === DEFAULT_CONFIG_DIR && errorCode(error) === 'ENOENT') return;
    throw fileError(`cannot read the config folder ${dir}`, error);
  }
}

interface Reading {
  readonly files: ConfigFile[];
  readonly warnings: string[];
}

function includedBy(file: ConfigFile, chain: readonly string[], reading: Reading): Dict {
  const place = file.placeOf(file.values, 'include');
  const paths = patternsOf(file, 'include').flatMap((pattern) => {
    const found = findFiles(pattern, dirname(file.path));
    if (found.length === 0) reading.warnings.push(located(place, `the include '${pattern}' matches no file`));
    return found;
  });
  const repeated = paths.find((path) => chain.includes(path));
  if (repeated !== undefined) {
    throw new BrineError(`the includes form a circle: ${[...chain, repeated].join(' -> ')}`, { place });
  }
  if (chain.length > DEEPEST_INCLUDE) throw new BrineError(`includes nest over ${DEEPEST_INCLUDE} deep`, { place });
  return mergeFiles(paths, chain, reading);
}

function mergeFiles(paths: readonly string[], chain: readonly string[], reading: Reading): Dict {
  let values: Dict = new Map();
  for (const file of paths.flatMap((path) => readConfigFile(path) ?? [])) {
    reading.files.push(file);
    const own = new Map([...file.values, ...includedBy(file, [...chain, file.path], reading)]);
    values = merged(values, own, { mergeLists: true });
  }
  return values;
}

function patternsOf(file: ConfigFile, setting: string): string[] {
  const written = file.values.get(setting) ?? null;
  if (!isTruthy(written)) return [];
  const patterns = isList(written) ? written : [written];
  if (patterns.every((pattern) => typeof pattern === 'string')) return patterns;
  throw new BrineError(`'${setting}' must be a path or a list of paths`, { place: file.placeOf(file.values, setting) });
}
