import { BrineError, dict, type Dict } from '@brine/core';
import {
  defineHost,
  defineQuery,
  optional,
  required,
  text,
  type HostContext,
  type HostFunction,
} from '@brine/functions';
import { applyNow } from '../file/edit';
import { Accounts } from '../host/accounts';
import { Crontab, type Job } from './crontab';
import { labelParameters, oneLine, removeJob, removeVariable, setJob, setVariable, timeParameters } from './edits';
import { variableName, variableValue, type Edited } from './edits';
import { FIELDS, special } from './schedule';
import { UserTab } from './spool';
import { planEdited } from './states';

const user = required(text, 'The user whose crontab it is.');
const cmd = required(oneLine, 'The command.');
const identifier = optional(oneLine, 'What tells the job from others when its command changes.');
const onlyAt = optional(oneLine, 'Removes the job only if it has this value.');

async function tabOf(name: string, context: HostContext): Promise<UserTab> {
  const tab = await UserTab.read(name, new Accounts(), context);
  const [absent] = tab.missing;
  if (absent) throw new BrineError(`there is no ${absent.kind} ${absent.name}`);
  return tab;
}

async function edit(name: string, context: HostContext, change: (lines: readonly string[]) => Edited): Promise<string> {
  const tab = await tabOf(name, context);
  const edited = change(tab.file.lines);
  await applyNow(planEdited(tab, edited, { noun: 'Cron', name: '', user: name }, context), context);
  return edited.status;
}

const isSpecial = ({ schedule }: Job): boolean => schedule.length === 1;

function describe(job: Job): Dict {
  const { schedule, comment = null, commented } = job;
  const when = isSpecial(job)
    ? { spec: schedule[0] }
    : Object.fromEntries(FIELDS.map(({ name }, index) => [name, schedule[index]]));
  return dict({ ...when, identifier: job.identifier ?? null, cmd: job.cmd, comment, commented });
}

export const cronFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'cron.raw_cron',
    summary: "Returns the text of a user's crontab.",
    parameters: { user },
    run: async (args, context) => (await tabOf(args.user, context)).file.bytes.toString(),
  }),
  defineQuery({
    name: 'cron.list_tab',
    aliases: ['cron.ls'],
    summary: "Returns the jobs and variables that are managed in a user's crontab, and the lines above them.",
    parameters: { user },
    async run(args, context) {
      const { unmanaged, jobs, variables } = new Crontab((await tabOf(args.user, context)).file.lines);
      return dict({
        pre: [...unmanaged],
        crons: jobs.filter((job) => !isSpecial(job)).map(describe),
        special: jobs.filter(isSpecial).map(describe),
        env: variables.map(({ name, value }) => dict({ name, value })),
      });
    },
  }),
  defineQuery({
    name: 'cron.get_entry',
    summary: 'Returns the job with an identifier or a command, or False.',
    parameters: { user, identifier, cmd: optional(oneLine, 'The command, which counts if there is no identifier.') },
    async run(args, context) {
      const { jobs } = new Crontab((await tabOf(args.user, context)).file.lines);
      const found = jobs.find((job) => (args.identifier ? job.identifier === args.identifier : job.cmd === args.cmd));
      return found ? describe(found) : false;
    },
  }),
  defineHost({
    name: 'cron.set_job',
    summary: "Puts a job in a user's crontab, and answers new, updated or present.",
    parameters: { user, ...timeParameters, cmd, ...labelParameters, identifier },
    run: (args, context) => edit(args.user, context, (lines) => setJob(lines, { ...args, when: args })),
  }),
  defineHost({
    name: 'cron.set_special',
    summary: "Puts a job for a time such as @reboot in a user's crontab.",
    parameters: { user, special: required(special, 'When it runs.'), cmd, ...labelParameters, identifier },
    run: (args, context) => edit(args.user, context, (lines) => setJob(lines, { ...args, when: args.special })),
  }),
  defineHost({
    name: 'cron.rm_job',
    aliases: ['cron.rm'],
    summary: "Takes a job out of a user's crontab, and answers removed or absent.",
    parameters: {
      user,
      cmd,
      minute: onlyAt,
      hour: onlyAt,
      daymonth: onlyAt,
      month: onlyAt,
      dayweek: onlyAt,
      identifier,
    },
    run(args, context) {
      const fits = (asked: string | undefined, value = ''): boolean =>
        asked === undefined || asked === value || (asked === 'random' && value !== '*');
      const isMeant = (job: Job): boolean => FIELDS.every(({ name }, index) => fits(args[name], job.schedule[index]));
      return edit(args.user, context, (lines) => removeJob(lines, args, isMeant));
    },
  }),
  defineHost({
    name: 'cron.rm_special',
    summary: "Takes a job for a time such as @reboot out of a user's crontab.",
    parameters: { user, cmd, special: onlyAt, identifier },
    run(args, context) {
      const isMeant = (job: Job): boolean => isSpecial(job) && (args.special ?? job.schedule[0]) === job.schedule[0];
      return edit(args.user, context, (lines) => removeJob(lines, args, isMeant));
    },
  }),
  defineHost({
    name: 'cron.set_env',
    summary: "Sets a variable in a user's crontab.",
    parameters: { user, name: variableName, value: variableValue },
    run: (args, context) => edit(args.user, context, (lines) => setVariable(lines, args.name, args.value)),
  }),
  defineHost({
    name: 'cron.rm_env',
    summary: "Takes a variable out of a user's crontab.",
    parameters: { user, name: variableName },
    run: (args, context) => edit(args.user, context, (lines) => removeVariable(lines, args.name)),
  }),
];
