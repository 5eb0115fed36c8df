import { BrineError, dict, isDict, type Dict, type Value } from '@brine/core';
import { dumpYaml } from '@brine/formats';
import { defineHost, defineQuery, flag, oneOf, optional, text } from '@brine/functions';
import type { HostContext, HostFunction, Plan } from '@brine/functions';
import {
  Diary,
  inForce,
  isJobName,
  isSwitch,
  loadSchedule,
  nextRun,
  whensOf,
  type ScheduledJob,
} from '@brine/schedule';
import { assertExists, isEnabled, jobDeclaration, jobName, listed, manner } from './edits';
import { planJob, planRemoval, planSwitch } from './edits';
import { HostSchedule } from './saved';

async function carryOut(plan: Plan, { functions }: HostContext): Promise<Dict> {
  if (plan.kind === 'change') return dict({ ...(await plan.apply(functions)) });
  return dict({ result: plan.kind === 'right', comment: plan.comment, changes: dict() });
}

const switches = [true, false].flatMap((enabled) => {
  const verb = enabled ? 'enable' : 'disable';
  const way = enabled ? 'on' : 'off';
  return [
    defineHost({
      name: `schedule.${verb}_job`,
      summary: `Turns a scheduled job ${way}.`,
      parameters: jobName,
      run: ({ name }, context) => carryOut(planSwitch(name, enabled, context), context),
    }),
    defineHost({
      name: `schedule.${verb}`,
      summary: `Turns the minion's whole schedule ${way}.`,
      parameters: manner,
      run(_, context) {
        new HostSchedule(context).save(new Map([['enabled', enabled]]));
        return dict({ result: true, comment: `The schedule was ${verb}d`, changes: dict({ schedule: `${verb}d` }) });
      },
    }),
  ];
});

/** The job as the daemon would run it. Throws why it would not. */
export function loadScheduledJob(name: string, context: HostContext): ScheduledJob {
  assertExists(name, context);
  const entries = new HostSchedule(context).entries.filter((entry) => entry.name === name || !isJobName(entry.name));
  const { jobs, faults } = loadSchedule(entries, { whens: whensOf(context) });
  if (!jobs[0]) throw new BrineError(faults[0] ?? `'${name}' is not a job`);
  return jobs[0];
}

/** In local time, as Salt prints it. */
function stamp(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function timesOf(name: string, context: HostContext): { next: Value; last: Value } {
  const job = loadScheduledJob(name, context);
  const record = new Diary(context.cacheDir).read().find((each) => each.name === name);
  const planned = record?.timingText === job.timingText ? record.next : nextRun(job, Date.now());
  return {
    next: job.isEnabled && planned ? stamp(planned.due) : null,
    last: record?.lastRun === undefined ? null : stamp(record.lastRun),
  };
}

export const scheduleFunctions: readonly HostFunction[] = [
  ...switches,
  defineQuery({
    name: 'schedule.list',
    summary: "The minion's scheduled jobs.",
    parameters: {
      show_all: optional(flag, "Also list Salt's own jobs, whose names begin with __. Brine does not run them.", false),
      show_disabled: optional(flag, 'Also list the jobs that are turned off.', true),
      where: optional(oneOf('opts', 'pillar'), 'Only those from the config files, or only those from pillar.'),
      return_yaml: optional(flag, 'Give YAML text, and not a mapping.', true),
      offline: manner.offline,
    },
    run({ show_all, show_disabled, where, return_yaml }, context) {
      const { entries, saved } = new HostSchedule(context);
      const schedule = dict();
      for (const { name, value, where: source } of inForce(entries).values()) {
        const isHidden =
          (!show_all && name.startsWith('__')) || (!show_disabled && isDict(value) && !isEnabled(value.get('enabled')));
        if (isHidden || (where && source.startsWith('pillar') !== (where === 'pillar'))) continue;
        const job = listed(name, value);
        const isSaved = saved.some((entry) => entry.name === name && !isSwitch(entry.value));
        schedule.set(name, return_yaml && isDict(job) && isJobName(name) ? job.set('saved', isSaved) : job);
      }
      return return_yaml ? dumpYaml(dict({ schedule }), { flow: false }) : schedule;
    },
  }),
  defineQuery({
    name: 'schedule.is_enabled',
    summary: 'Whether the schedule is turned on, or with a name, that job.',
    parameters: { name: optional(text, "A job's name.") },
    run({ name }, context) {
      const schedule = new HostSchedule(context);
      if (name === undefined) return isEnabled(schedule.find('enabled'));
      const job = schedule.find(name);
      return job === undefined ? dict() : listed(name, job);
    },
  }),
  defineQuery({
    name: 'schedule.show_next_fire_time',
    summary: 'When a scheduled job is next due, in local time.',
    parameters: { name: jobName.name },
    run: ({ name }, context) => dict({ result: true, next_fire_time: timesOf(name, context).next }),
  }),
  defineQuery({
    name: 'schedule.job_status',
    summary: 'A scheduled job, with when it last ran and is next due.',
    parameters: { name: jobName.name },
    run({ name }, context) {
      const { next, last } = timesOf(name, context);
      const job = listed(name, assertExists(name, context));
      return new Map([...(isDict(job) ? job : []), ...dict({ _last_run: last, _next_fire_time: next })]);
    },
  }),
  defineHost({
    name: 'schedule.add',
    summary: "Adds a job to the minion's schedule.",
    ...jobDeclaration,
    run(args, context) {
      if (new HostSchedule(context).find(args.name) === undefined) return carryOut(planJob(args, context), context);
      return dict({ result: false, comment: `Job ${args.name} already exists in schedule.`, changes: dict() });
    },
  }),
  defineHost({
    name: 'schedule.modify',
    summary: 'Replaces a scheduled job. Only its function is kept if it is left out.',
    ...jobDeclaration,
    run(args, context) {
      assertExists(args.name, context);
      return carryOut(planJob(args, context), context);
    },
  }),
  defineHost({
    name: 'schedule.delete',
    summary: "Removes a job from the minion's saved schedule.",
    parameters: jobName,
    run({ name }, context) {
      assertExists(name, context);
      return carryOut(planRemoval(name, context), context);
    },
  }),
  defineHost({
    name: 'schedule.purge',
    summary: 'Removes every saved job. Those from pillar and the config files stay.',
    parameters: manner,
    run(_, context) {
      const schedule = new HostSchedule(context);
      const names = schedule.saved.flatMap(({ name, value }) => (isJobName(name) && !isSwitch(value) ? [name] : []));
      if (names.length > 0) schedule.save(new Map(names.map((name) => [name, undefined])));
      const changes = new Map(names.map((name) => [name, 'removed']));
      return dict({ result: true, comment: names.map((name) => `Deleted job: ${name} from schedule.`), changes });
    },
  }),
  defineQuery({
    name: 'schedule.save',
    aliases: ['schedule.reload'],
    summary: 'Does nothing, since every change is saved at once, and the daemon notices it.',
    parameters: {},
    run: () => dict({ result: true, comment: ['The schedule is saved and in force.'] }),
  }),
];
