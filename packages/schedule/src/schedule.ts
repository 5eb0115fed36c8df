import { BrineError, describeError, dict, isDict, isTruthy, repr, str, type Dict, type Value } from '@brine/core';
import type { WrittenEntry } from '@brine/config';
import { flag } from '@brine/functions';
import { parseJob, RETURNER_KEYS, splayType, type ScheduledJob } from './scheduled-job';
import { rangeWindow } from './windows';

/** These stand beside the jobs, and apply to them all. */
const COMMON_KEYS = ['enabled', 'splay', 'skip_during_range', 'skip_function'];

export function isJobName(name: string): boolean {
  // Salt keeps its own housekeeping, such as `__mine_interval`, among the jobs.
  return !COMMON_KEYS.includes(name) && !name.startsWith('__');
}

/** An entry that only turns on or off a job that is written elsewhere. */
export function isSwitch(value: Value | undefined): value is Dict {
  return isDict(value) && value.size === 1 && value.has('enabled');
}

/** The entries in force, by name. Of two with one name the later wins. */
export function inForce(entries: readonly WrittenEntry[]): Map<string, WrittenEntry> {
  const named = new Map<string, WrittenEntry>();
  for (const entry of entries) {
    const earlier = named.get(entry.name);
    if (!isSwitch(entry.value)) named.set(entry.name, entry);
    else if (isDict(earlier?.value))
      named.set(entry.name, { ...earlier, value: new Map([...earlier.value, ...entry.value]) });
  }
  return named;
}

interface Surroundings {
  readonly whens?: Dict;
  /** Throws for a function that will never be there. */
  readonly checkFunction?: (fun: string) => void;
}

/** The jobs that can run, and a sentence on each thing that cannot. */
export function loadSchedule(
  entries: readonly WrittenEntry[],
  { whens, checkFunction }: Surroundings = {},
): { jobs: ScheduledJob[]; faults: string[] } {
  const named = inForce(entries);
  const jobs: ScheduledJob[] = [];
  const faults: string[] = [];
  const common = dict();
  for (const { name, value, where } of named.values()) {
    if (!COMMON_KEYS.includes(name) || value === null) continue;
    try {
      common.set(name, checkCommon(name, value));
    } catch (error) {
      // Each of these holds jobs back, so going on without it could do harm.
      return { jobs: [], faults: [`${where}: no scheduled job is run: ${describeError(error)}`] };
    }
  }
  for (const { name, value, where } of named.values()) {
    if (!isJobName(name)) continue;
    try {
      const job = parseJob(name, withCommon(value, common), whens);
      checkFunction?.(job.call.fun);
      jobs.push(common.get('enabled') === false ? { ...job, isEnabled: false } : job);
      const unrun = RETURNER_KEYS.find((key) => isDict(value) && isTruthy(value.get(key) ?? null));
      if (unrun)
        faults.push(`${where}: the scheduled job '${name}' runs without its '${unrun}': Brine has no returners`);
    } catch (error) {
      faults.push(`${where}: the scheduled job '${name}' is not run: ${describeError(error)}`);
    }
  }
  return { jobs, faults };
}

function withCommon(job: Value, common: Dict): Value {
  return isDict(job) ? new Map([...common, ...[...job].filter(([, value]) => value !== null)]) : job;
}

function checkCommon(name: string, value: Value): Value {
  const isEnabled = name === 'enabled' ? flag.read(value) : undefined;
  if (isEnabled !== undefined) return isEnabled;
  if (name === 'splay' && splayType.read(value)) return value;
  if (name === 'skip_function') throw new BrineError("Brine does not support Salt's 'skip_function'");
  if (name !== 'skip_during_range' || !isDict(value)) throw new BrineError(`'${name}' cannot be ${repr(value)}`);
  rangeWindow(name, value);
  return value;
}

/** The entries of a `schedule` mapping whose lines are not known. */
export function entriesOf(schedule: Value | undefined, where: string): WrittenEntry[] {
  if (!isTruthy(schedule ?? null)) return [];
  if (!isDict(schedule)) return [{ name: 'schedule', value: schedule ?? null, where }];
  return [...schedule].map(([key, value]) => ({ name: str(key), value, where: `${where}:${str(key)}` }));
}

/** The names that pillar and grains give to times. */
export function whensOf({ pillar, grains }: { pillar: Dict; grains: Dict }): Dict {
  return new Map([grains.get('whens'), pillar.get('whens')].filter(isDict).flatMap((whens) => [...whens]));
}
