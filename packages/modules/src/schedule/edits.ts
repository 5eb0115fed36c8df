import { scheduleAsMapping } from '@brine/config';
import { BrineError, dict, equals, isDict, type Dict, type Value } from '@brine/core';
import { alreadyRight, anything, cannot, flag, listOf, mapping, optional, required, text } from '@brine/functions';
import type { ChangePlan, HostContext, Parameter, Plan, ValueType } from '@brine/functions';
import {
  inForce,
  isJobName,
  isSwitch,
  jobParameters,
  parseJob,
  REFUSED_KEYS,
  RETURNER_KEYS,
  whensOf,
} from '@brine/schedule';
import { needs } from '../plans';
import { HostSchedule } from './saved';

const onlyTrue: ValueType<true> = {
  label: 'True, since Brine saves every change',
  read: (value) => (flag.read(value) === true ? true : undefined),
};

export const manner = {
  persist: optional(onlyTrue, 'Every change is saved, so only True is accepted.'),
  offline: optional(flag, 'Makes no difference: no daemon need be running.'),
};

export const jobName = { name: required(text, "The job's name."), ...manner };

/** Checked by the job's own rules, and kept as they were written. */
const asWritten: Record<string, Parameter<Value | undefined>> = Object.fromEntries(
  Object.entries(jobParameters).map(([key, { type, description }]) => [
    key,
    optional(
      { label: type.label, read: (value: Value) => (type.read(value) === undefined ? undefined : value) },
      description,
    ),
  ]),
);

export const jobDeclaration = {
  parameters: {
    name: jobName.name,
    function: optional(text, 'The function to run. Only a job that exists may leave it out.'),
    job_args: optional(listOf(anything), 'Its positional arguments.'),
    job_kwargs: optional(mapping, 'Its named arguments.'),
    ...asWritten,
    ...manner,
  },
  refuses: [...REFUSED_KEYS, ...RETURNER_KEYS],
};

type JobArguments = Readonly<Record<string, Value | undefined>> & { readonly name: string };

/** A job as Salt lists it, with its defaults. */
export function listed(name: string, job: Value): Value {
  if (!isDict(job) || !isJobName(name)) return job;
  const own = [...job].filter(([key, value]) => value !== null && key !== 'run' && key !== 'saved');
  return new Map([...dict({ enabled: true, jid_include: true, maxrunning: 1, name }), ...own]);
}

export function planJob(args: JobArguments, context: HostContext): Plan {
  const { name, job_args, job_kwargs, persist: _persist, offline: _offline, ...rest } = args;
  if (!isJobName(name) || name === '') return cannot(`'${name}' cannot be the name of a scheduled job`);
  const schedule = new HostSchedule(context);
  const old = schedule.find(name);
  const fun = rest.function ?? (isDict(old) ? old.get('function') : undefined);
  const wanted = listed(name, dict({ ...rest, function: fun, args: job_args, kwargs: job_kwargs }));
  parseJob(name, wanted, whensOf(context));
  if (old !== undefined && equals(listed(name, old), wanted)) return alreadyRight(`Job ${name} in correct state`);
  const [done, change] =
    old === undefined ? ['added', 'added'] : ['modified', dict({ old: listed(name, old), new: wanted })];
  return { ...saving(schedule, name, wanted, done, change), creates: [{ kind: 'scheduled job', name }] };
}

export function planRemoval(name: string, context: HostContext): Plan {
  const schedule = new HostSchedule(context);
  const given = inForce(schedule.given).get(name);
  if (given) return cannot(`Job ${name} comes from ${given.where}. Remove it there, or disable it`);
  if (schedule.find(name) === undefined) return alreadyRight(`Job ${name} not present in schedule`);
  return saving(schedule, name, undefined, 'removed');
}

export function planSwitch(name: string, enabled: boolean, context: HostContext): Plan {
  const schedule = new HostSchedule(context);
  const done = enabled ? 'enabled' : 'disabled';
  const job = schedule.find(name);
  if (!isDict(job)) return needs([{ kind: 'scheduled job', name }], pendingOf(name, done, done));
  if (isEnabled(job.get('enabled')) === enabled) return alreadyRight(`Job ${name} is already ${done}`);
  const saved = scheduleAsMapping(schedule.saved).get(name);
  // Only the switch is saved for a job from pillar or config, so that later edits there still count.
  const whole: Dict = isDict(saved) && !isSwitch(saved) ? saved : dict();
  return saving(schedule, name, new Map(whole).set('enabled', enabled), done);
}

export function isEnabled(written: Value | undefined): boolean {
  return flag.read(written ?? null) !== false;
}

export function assertExists(name: string, context: HostContext): Value {
  const job = new HostSchedule(context).find(name);
  if (job === undefined) throw new BrineError(`Job ${name} does not exist`);
  return job;
}

function pendingOf(name: string, done: string, change: Value) {
  return { comment: `Job ${name} would be ${done}`, changes: new Map<Value, Value>([[name, change]]) };
}

function saving(
  schedule: HostSchedule,
  name: string,
  job: Value | undefined,
  done: string,
  change: Value = done,
): ChangePlan {
  const pending = pendingOf(name, done, change);
  return {
    kind: 'change',
    ...pending,
    apply() {
      schedule.save(new Map([[name, job]]));
      return { result: true, comment: `Job ${name} was ${done}`, changes: pending.changes };
    },
  };
}
