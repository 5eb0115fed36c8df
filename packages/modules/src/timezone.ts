import { readFileSync, readlinkSync } from 'node:fs';
import { rename, rm, symlink } from 'node:fs/promises';
import { BrineError, describeError, dict } from '@brine/core';
import { defineHost, defineQuery, defineState, flag, optional, required } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction, Plan } from '@brine/functions';
import { deniedEntry, unlessDenied } from './file/access';
import { applyNow, planEdit } from './file/edit';
import { act } from './host/act';
import { Answers } from './host/answers';
import { entryAt, fileAt } from './host/paths';
import { readSystemFile } from './host/query';
import { temporaryPath } from './host/replace-file';
import { withVariable } from './host/variables';
import { shaped } from './host/word';
import { onceThere } from './plans';
import { isSystemdRunning } from './service/unit-files';
import { inSteps, step } from './steps';

const ZONES = '/usr/share/zoneinfo';
const LOCAL_TIME = '/etc/localtime';
const CLOCK_FILE = '/etc/adjtime';

/** Files in which some systems repeat the zone's name. An upgrade of tzdata would go back to what they say. */
const NAME_FILES: Readonly<Record<string, (lines: readonly string[], zone: string) => readonly string[]>> = {
  '/etc/timezone': (_, zone) => [zone],
  '/etc/sysconfig/clock': (lines, zone) =>
    withVariable(lines, lines.some((line) => line.startsWith('TIMEZONE=')) ? 'TIMEZONE' : 'ZONE', zone),
};

const zone = required(shaped('a zone such as Europe/Paris', /^\w[\w+-]*(\/[\w+-]+)*$/), 'The time zone.');

/** By contents, since a zone has several names, as UTC and Etc/UTC. */
function isLocalZone(name: string): boolean {
  const [local, wanted] = [LOCAL_TIME, `${ZONES}/${name}`].map((path) => fileAt(path) && readFileSync(path));
  return local !== undefined && wanted?.equals(local) === true;
}

function localZone(): string {
  const link = entryAt(LOCAL_TIME)?.isSymbolicLink() ? readlinkSync(LOCAL_TIME) : '';
  const name = /zoneinfo\/(.+)/.exec(link)?.[1] ?? readSystemFile('/etc/timezone');
  if (name === undefined && entryAt(LOCAL_TIME)) throw new BrineError(`${LOCAL_TIME} is a copy that names no zone`);
  return name ?? 'UTC';
}

async function linkLocalTime(target: string): Promise<void> {
  const draft = temporaryPath('/etc');
  try {
    await symlink(target, draft);
    await rename(draft, LOCAL_TIME);
  } catch (cause) {
    await rm(draft, { force: true });
    throw new BrineError(`${LOCAL_TIME} cannot be replaced: ${describeError(cause)}`, { cause });
  }
}

async function planZone(name: string, context: HostContext): Promise<Plan[]> {
  if (isLocalZone(name)) return [];
  const target = `${ZONES}/${name}`;
  const changes = dict({ timezone: name });
  const comments = { pending: `Timezone ${name} would be set`, done: `Set timezone ${name}` };
  const prediction = unlessDenied(deniedEntry(LOCAL_TIME), { comment: comments.pending, changes });
  const linking = step(prediction, comments.done, () => linkLocalTime(target));
  const naming = Object.entries(NAME_FILES)
    .filter(([path]) => fileAt(path))
    .map(([path, revise]) =>
      planEdit({ path, ifMissing: 'needs' }, context, ({ lines }) => ({
        lines: revise(lines, name),
        changes,
        comments,
      })),
    );
  return [onceThere(fileAt(target) ? [] : [{ kind: 'file', name: target }], linking), ...(await Promise.all(naming))];
}

/** The third line of adjtime_config(5) says what the hardware clock holds. */
function clockIsLocal(): boolean {
  return readSystemFile(CLOCK_FILE)?.split('\n')[2]?.trim() === 'LOCAL';
}

async function planUtcClock(context: HostContext): Promise<Plan> {
  const changes = dict({ utc: true });
  const comments = { pending: 'The hardware clock would be set to UTC', done: 'Set the hardware clock to UTC' };
  if (isSystemdRunning())
    return step({ comment: comments.pending, changes }, comments.done, () =>
      act('timedatectl', ['set-local-rtc', '0'], context),
    );
  return planEdit({ path: CLOCK_FILE, ifMissing: 'needs' }, context, ({ lines }) => ({
    lines: lines.map((line, index) => (index === 2 ? 'UTC' : line)),
    changes,
    comments,
  }));
}

function fromDate(name: string, summary: string, format: string): HostFunction {
  return defineQuery({
    name,
    summary,
    parameters: {},
    run: async () => (await new Answers().lines('date', format)).join(''),
  });
}

export const timezoneStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'timezone.system',
    summary: "Sets the system's time zone.",
    parameters: {
      name: zone,
      utc: optional(flag, 'Whether the hardware clock must hold UTC. False leaves it alone.', true),
    },
    async plan({ name, utc }, context) {
      const clock = utc && clockIsLocal() ? await planUtcClock(context) : undefined;
      return inSteps([...(await planZone(name, context)), clock], `Timezone ${name} already set`);
    },
  }),
];

export const timezoneFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'timezone.get_zone',
    summary: "Returns the system's time zone.",
    parameters: {},
    run: localZone,
  }),
  fromDate('timezone.get_zonecode', "Returns the time zone's abbreviation, as CET.", '+%Z'),
  fromDate('timezone.get_offset', 'Returns the offset from UTC, as +0100.', '+%z'),
  defineQuery({
    name: 'timezone.get_hwclock',
    summary: 'Returns what the hardware clock holds: UTC or localtime.',
    parameters: {},
    run: () => (clockIsLocal() ? 'localtime' : 'UTC'),
  }),
  defineQuery({
    name: 'timezone.zone_compare',
    summary: "Returns whether a zone is the system's.",
    parameters: { timezone: zone },
    run: ({ timezone }) => isLocalZone(timezone),
  }),
  defineHost({
    name: 'timezone.set_zone',
    summary: "Sets the system's time zone.",
    parameters: { timezone: zone },
    run: async ({ timezone }, context) =>
      (await applyNow(inSteps(await planZone(timezone, context), ''), context)).result,
  }),
];
