import { join } from 'node:path';
import * as z from 'zod/mini';
import { describePlace, isDict, isList, isTruthy, str, valueSchema, type Dict, type Value } from '@brine/core';
import { readConfigFile, type ConfigFile } from './config-file';
import { optionalText } from './kinds';
import type { WrittenConfig } from './written-config';

/** One entry of a setting whose entries are judged one by one, so that a bad one stops no other. */
export interface WrittenEntry {
  readonly name: string;
  readonly value: Value;
  /** Its file and line, for messages. */
  readonly where: string;
}

export function startupShape() {
  const asSalt = z.transform((written: unknown) => (written === true ? 'highstate' : written || undefined));
  return {
    startup_states: z.optional(z.pipe(asSalt, z.optional(z.enum(['highstate', 'sls', 'top'])))),
    sls_list: z._default(z.union([z.array(z.string()), z.string()], 'expected a list of SLS names'), []),
    top_file: optionalText(),
  };
}

export function judgedLater() {
  return z.optional(valueSchema);
}

/** Where `schedule.present` and its kin keep their jobs, as in Salt. */
export function savedScheduleFile(configDir: string): string {
  return join(configDir, 'minion.d', '_schedule.conf');
}

export function readSavedSchedule(configDir: string): WrittenEntry[] {
  const file = readConfigFile(savedScheduleFile(configDir));
  return file ? scheduleIn(file) : [];
}

/** Unlike other settings it is gathered from every file, or the first job in a drop-in would end all the others. */
export function configuredSchedule({ files, dir }: WrittenConfig): WrittenEntry[] {
  return files.filter(({ path }) => path !== savedScheduleFile(dir)).flatMap(scheduleIn);
}

export function scheduleAsMapping(entries: readonly WrittenEntry[]): Dict {
  return new Map(entries.map(({ name, value }) => [name, value]));
}

function scheduleIn(file: ConfigFile): WrittenEntry[] {
  const schedule = file.values.get('schedule') ?? null;
  if (isDict(schedule)) return entriesIn(file, schedule);
  return isTruthy(schedule)
    ? [{ name: 'schedule', value: schedule, where: whereIn(file, file.values, 'schedule') }]
    : [];
}

/** Each item of `reactor`, named by its tag. An item that is no mapping has no name. */
export function configuredReactor({ files, values }: WrittenConfig): WrittenEntry[] {
  const inForce = values.get('reactor') ?? null;
  if (!isTruthy(inForce)) return [];
  const written = files.flatMap((file) => (file.values.has('reactor') ? reactorIn(file) : []));
  // A drop-in may have replaced the list of the main file, as in Salt.
  const kept = isList(inForce) ? inForce.map(str) : [str(inForce)];
  return written.filter(({ item }) => kept.includes(str(item))).flatMap(({ entries }) => entries);
}

function reactorIn(file: ConfigFile): { item: Value; entries: WrittenEntry[] }[] {
  const reactor = file.values.get('reactor') ?? null;
  const entriesOf = (item: Value, where: string) => ({
    item,
    entries: isDict(item) ? entriesIn(file, item) : [{ name: '', value: item, where }],
  });
  if (isList(reactor)) return reactor.map((item, index) => entriesOf(item, whereIn(file, reactor, index)));
  return [entriesOf(reactor, whereIn(file, file.values, 'reactor'))];
}

function entriesIn(file: ConfigFile, mapping: Dict): WrittenEntry[] {
  return [...mapping].map(([key, value]) => ({ name: str(key), value, where: whereIn(file, mapping, key) }));
}

function whereIn(file: ConfigFile, container: Dict | Value[], key: Value): string {
  const line = file.placeOf(container, key)?.line;
  return line === undefined ? file.path : describePlace({ file: file.path, line });
}
