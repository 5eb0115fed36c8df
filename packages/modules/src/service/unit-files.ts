import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryAt, followLinks, namesIn } from '../host/paths';

const OWN_UNITS = '/etc/systemd/system';
const RUNTIME_UNITS = '/run/systemd/system';

/** Where systemd.unit(5) looks, the first winning. What it generates from init scripts is left out. */
const UNIT_FOLDERS = [
  '/run/systemd/transient',
  '/run/systemd/generator.early',
  OWN_UNITS,
  RUNTIME_UNITS,
  '/run/systemd/generator',
  '/usr/local/lib/systemd/system',
  '/lib/systemd/system',
  '/usr/lib/systemd/system',
];

const UNIT_TYPE = /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;
const INSTANCE = /@.*(?=\.\w+$)/;

export interface UnitFile {
  /** The unit's own name, if it was asked for by an alias. */
  readonly unit: string;
  readonly isMasked: boolean;
}

export function isSystemdRunning(): boolean {
  return existsSync(RUNTIME_UNITS);
}

export function unitNameOf(name: string): string {
  return UNIT_TYPE.test(name) ? name : `${name}.service`;
}

export function serviceNameOf(unit: string): string {
  return unit.replace(/\.service$/, '');
}

/** Every file that could define the unit: its own, or else its template. */
export function unitPaths(unit: string): string[] {
  const names = new Set([unit, unit.replace(INSTANCE, '@')]);
  return [...names].flatMap((name) => UNIT_FOLDERS.map((folder) => join(folder, name)));
}

export function findUnitFile(unit: string): UnitFile | undefined {
  const found = unitPaths(unit).find((path) => existsSync(path));
  if (found === undefined) return undefined;
  const target = followLinks(found);
  if (!UNIT_FOLDERS.includes(dirname(target))) return { unit, isMasked: target === '/dev/null' };
  const own = basename(target).replace('@.', `${INSTANCE.exec(unit)?.[0] ?? '@'}.`);
  // The unit behind an alias can be masked in a folder that comes earlier.
  const first = unitPaths(own).find((path) => existsSync(path)) ?? target;
  return { unit: own, isMasked: followLinks(first) === '/dev/null' };
}

export function unitsWithFiles(): string[] {
  return UNIT_FOLDERS.flatMap(namesIn).filter((name) => UNIT_TYPE.test(name));
}

/** Whether the link that `systemctl enable` usually makes is there. */
export function isWanted(unit: string): boolean {
  const folders = namesIn(OWN_UNITS).filter((name) => /\.(wants|requires)$/.test(name));
  return folders.some((folder) => entryAt(join(OWN_UNITS, folder, unit))?.isSymbolicLink());
}

/** Whether `systemctl mask` has been used on it, with or without `--runtime`. */
export function hasMask(name: string, runtime: boolean): boolean {
  return followLinks(join(runtime ? RUNTIME_UNITS : OWN_UNITS, unitNameOf(name))) === '/dev/null';
}
