import { dict } from '@brine/core';
import { alreadyRight, defineState, flag, optional, required, text } from '@brine/functions';
import type { DeclaredStateFunction, HostContext, Plan, PlanContext, ValueType } from '@brine/functions';
import { describeDifference } from '../file/diff';
import { planWithoutSource } from '../file/awaited-source';
import { findSource, readSourceText, verificationParameters } from '../file/source';
import { otherVariables, renderWithOthers, templateParameters, templateVariables } from '../file/template';
import { splitLines, TextFile } from '../file/text-file';
import { labelParameters, oneLine, removeJob, removeVariable, setJob, setVariable, timeParameters } from './edits';
import { variableName, variableValue, type Edited } from './edits';
import { special } from './schedule';
import { UserTab } from './spool';

const user = optional(text, 'The user whose crontab it is.', 'root');

const identifierType: ValueType<string | false | null> = {
  label: `${oneLine.label}, or None`,
  read: (value) => (value === false || value === null ? value : oneLine.read(value)),
};

const jobParameters = {
  name: required(oneLine, 'The command.'),
  user,
  identifier: optional(
    identifierType,
    'What tells the job from others when its command changes. By default, the command.',
    false,
  ),
  special: optional(special, 'A word such as @reboot, in place of the five fields of time.'),
};

function jobOf({ name, identifier }: { name: string; identifier: string | false | null }) {
  const written = identifier === false ? name : identifier;
  return { cmd: name, identifier: written === null || written === '' ? undefined : written };
}

export function planEdited(
  tab: UserTab,
  { status, lines }: Edited,
  what: { noun: string; name: string; user: string },
  context: HostContext,
): Plan {
  const subject = `${what.noun} ${what.name}`;
  const fate = `${{ new: 'added to', removed: 'removed from', updated: 'updated in', present: '', absent: '' }[status]} ${what.user}'s crontab`;
  const comments = {
    right: `${subject} already ${status}`,
    pending: `${subject} would be ${fate}`,
    done: `${subject} ${fate}`,
  };
  return tab.plan({ lines, changes: new Map([[what.user, what.name]]), comments }, context);
}

async function planWith(
  noun: string,
  args: { name: string; user: string },
  context: PlanContext,
  edit: (lines: readonly string[]) => Edited,
): Promise<Plan> {
  const tab = await UserTab.of(args.user, context);
  return planEdited(tab, edit(tab.file.lines), { noun, ...args }, context);
}

export const cronStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'cron.present',
    summary: "Keeps a job in a user's crontab.",
    parameters: { ...jobParameters, ...timeParameters, ...labelParameters },
    plan: (args, context) =>
      planWith('Cron', args, context, (lines) =>
        setJob(lines, { ...args, ...jobOf(args), when: args.special ?? args }),
      ),
  }),
  defineState({
    name: 'cron.absent',
    summary: "Keeps a job out of the managed part of a user's crontab.",
    parameters: jobParameters,
    plan: (args, context) =>
      planWith('Cron', args, context, (lines) =>
        removeJob(lines, jobOf(args), ({ schedule }) => args.special === undefined || schedule[0] === args.special),
      ),
  }),
  defineState({
    name: 'cron.env_present',
    summary: "Keeps a variable in a user's crontab.",
    parameters: { name: variableName, value: variableValue, user },
    plan: (args, context) => planWith('Cron env', args, context, (lines) => setVariable(lines, args.name, args.value)),
  }),
  defineState({
    name: 'cron.env_absent',
    summary: "Keeps a variable out of the managed part of a user's crontab.",
    parameters: { name: variableName, user },
    plan: (args, context) => planWith('Cron env', args, context, (lines) => removeVariable(lines, args.name)),
  }),
  defineState({
    name: 'cron.file',
    summary: "Keeps a user's whole crontab the same as a file.",
    parameters: {
      name: required(text, 'The address of the file.'),
      user,
      ...verificationParameters,
      template: optional(text, 'The engine that renders the file first.'),
      ...templateParameters,
      replace: optional(flag, 'Whether a crontab that is already there is replaced.', true),
      others: otherVariables,
    },
    refuses: ['backup'],
    async plan(args, context) {
      const { name: address, template: engine, others } = args;
      if (!engine) for (const key of others.keys()) context.passOver(key);
      const tab = await UserTab.of(args.user, context);
      if (!args.replace && tab.file.text !== '')
        return alreadyRight(`User ${args.user} already has a crontab. No changes made`);
      const subject = `Crontab for user ${args.user}`;
      const comments = {
        right: `${subject} is in the correct state`,
        pending: `${subject} would be updated`,
        done: `${subject} was updated`,
      };
      const source = await findSource([{ address }], { ...args, saltenv: context.saltenv }, context);
      if (!source)
        return planWithoutSource([{ address }], context.saltenv, {
          comment: comments.pending,
          changes: dict({ diff: null }),
        });
      const variables = templateVariables(args, dict({ source: address, user: args.user }));
      const rendered = engine && (await renderWithOthers(source, { engine, variables, others }, context));
      // cron takes a carriage return for part of the command, and refuses a last line with no end.
      const lines = rendered ? new TextFile(Buffer.from(rendered)).lines : splitLines(await readSourceText(source));
      const changes = dict({ diff: describeDifference(tab.file.bytes, tab.file.withLines(lines)) });
      return tab.plan({ lines, changes, comments }, context);
    },
  }),
];
