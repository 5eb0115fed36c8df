import { BrineError, repr } from '@brine/core';
import { flag, optional, required, text, type Arguments, type ValueType } from '@brine/functions';
import { Crontab, holdsIdentifierTag, linesOf, tidyComment, type Job, type PlacedJob } from './crontab';
import { scheduleFor, type Times } from './schedule';

export const oneLine: ValueType<string> = {
  label: 'one line of text',
  read(value) {
    const line = text.read(value)?.trim();
    return line === undefined || /[\n\r\0]/.test(line) ? undefined : line;
  },
};

const time = (what: string) =>
  optional(oneLine, `The ${what}, as cron writes it, or random, or A:B for one at random in that range.`, '*');

export const timeParameters = {
  minute: time('minute'),
  hour: time('hour'),
  daymonth: time('day of the month'),
  month: time('month'),
  dayweek: time('day of the week'),
};

export const labelParameters = {
  commented: optional(flag, 'Whether the job is kept but turned off.', false),
  comment: optional(text, 'A comment above the job. By default one that is there stays.'),
};

export const variableName = required(oneLine, 'The name of the variable.');
export const variableValue = optional(oneLine, 'Its value.', '');

export interface WantedJob extends Arguments<typeof labelParameters> {
  readonly cmd: string;
  readonly identifier: string | undefined;
  readonly when: Times | string;
}

/** The crontab's lines after an edit, if it needs one, and Salt's word for what that does. */
export interface Edited {
  readonly status: 'new' | 'updated' | 'present' | 'removed' | 'absent';
  readonly lines?: readonly string[];
}

export function setJob(lines: readonly string[], wanted: WantedJob): Edited {
  const { cmd, when, commented, identifier } = wanted;
  if (cmd === '') throw new BrineError('a cron job needs a command');
  if (holdsIdentifierTag(`${wanted.comment ?? ''} ${identifier ?? ''}`))
    throw new BrineError('a comment or identifier cannot hold SALT_CRON_IDENTIFIER:');
  const tab = new Crontab(lines);
  const old = tab.find(cmd, identifier);
  const schedule = typeof when === 'string' ? [when] : scheduleFor(when, old?.schedule);
  const comment = wanted.comment === undefined ? old?.comment : tidyComment(wanted.comment);
  const job: Job = { schedule, cmd, comment, identifier, commented };
  if (old && linesOf(old).join('\n') === linesOf(job).join('\n')) return { status: 'present' };
  return { status: old ? 'updated' : 'new', lines: tab.withJob(job, old) };
}

export function removeJob(
  lines: readonly string[],
  { cmd, identifier }: Pick<WantedJob, 'cmd' | 'identifier'>,
  isMeant: (job: PlacedJob) => boolean,
): Edited {
  const tab = new Crontab(lines);
  const old = tab.find(cmd, identifier);
  return old && isMeant(old) ? { status: 'removed', lines: tab.withoutJob(old) } : { status: 'absent' };
}

export function setVariable(lines: readonly string[], name: string, value: string): Edited {
  if (!/^[A-Za-z_][\w.-]*$/.test(name)) throw new BrineError(`${repr(name)} cannot be the name of a variable`);
  const tab = new Crontab(lines);
  const written = value === '' ? '""' : value;
  const old = tab.variables.filter((variable) => variable.name === name);
  if (old.length > 0 && old.every((variable) => variable.value === written)) return { status: 'present' };
  return { status: old.length > 0 ? 'updated' : 'new', lines: tab.withVariable(name, written) };
}

export function removeVariable(lines: readonly string[], name: string): Edited {
  const tab = new Crontab(lines);
  const isThere = tab.variables.some((variable) => variable.name === name);
  return isThere ? { status: 'removed', lines: tab.withoutVariable(name) } : { status: 'absent' };
}
