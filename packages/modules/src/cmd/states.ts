import { isAbsolute, resolve } from 'node:path';
import { dict } from '@brine/core';
import { waiting, cannot, defineState, flag, optional, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Outcome, Plan, PlanContext, Resource } from '@brine/functions';
import { missingLocalSources } from '../file/awaited-source';
import { otherVariables, renderWithOthers, templateVariables } from '../file/template';
import { Accounts } from '../host/accounts';
import { targetAt } from '../host/paths';
import { needs, onceThere, onchangesAdvice } from '../plans';
import { commandParameters, REFUSED_BY_COMMANDS } from './parameters';
import { resultFields, runTemplated, type CommandResult } from './run';
import { findScript, runScript, scriptParameters } from './script';
import { statefulOutcome } from './stateful';

const outcomeParameters = {
  stateful: optional(flag, 'Whether the command reports its own changes, as JSON or a last line of key=value.', false),
  ignore_timeout: optional(flag, 'Whether a command that times out counts as a success.', false),
};

const runParameters = { name: required(text, 'The command.'), ...commandParameters, ...outcomeParameters };

const runScriptParameters = {
  name: required(text, 'The address of the script, or with source a label. Words after the first are arguments.'),
  source: optional(text, 'The address of the script.'),
  ...scriptParameters,
  ...outcomeParameters,
  others: otherVariables,
};

type RunArguments = Arguments<typeof runParameters>;

function prediction({ name, bg }: RunArguments) {
  const changes = dict({ retcode: bg ? null : 0 });
  return { comment: `Command "${name}" would be run`, changes, expected: null, hasUnknownEffects: true };
}

async function planCommand(args: RunArguments, context: PlanContext, run: () => Promise<CommandResult>): Promise<Plan> {
  const { runas, group, template } = args;
  const cwd = template ? undefined : args.cwd;
  if (cwd && !isAbsolute(cwd)) return cannot(`The working folder '${cwd}' is not an absolute path`);
  const accounts = Accounts.of(context);
  const missing: Resource[] = [];
  if (cwd && !targetAt(cwd)?.isDirectory()) missing.push({ kind: 'directory', name: resolve(cwd) });
  if (runas && !(await accounts.user(runas))) missing.push({ kind: 'user', name: runas });
  if (group && !(await accounts.group(group))) missing.push({ kind: 'group', name: group });
  return onceThere(missing, { kind: 'change', ...prediction(args), apply: async () => outcomeOf(await run(), args) });
}

function outcomeOf(result: CommandResult, { name, stateful, ignore_timeout, timeout = 0 }: RunArguments): Outcome {
  if (result.timedOut) {
    const changes = resultFields({ ...result, retcode: ignore_timeout ? 0 : 1 });
    return { result: ignore_timeout, comment: `Command "${name}" timed out after ${timeout} seconds`, changes };
  }
  if (stateful) return statefulOutcome(result);
  return { result: !result.retcode, comment: `Command "${name}" run`, changes: resultFields(result) };
}

function planRun(args: RunArguments, context: PlanContext): Promise<Plan> {
  const options = { ...args, python_shell: args.python_shell ?? true };
  return planCommand(args, context, () => runTemplated(args.name, options, context));
}

async function planScript(args: Arguments<typeof runScriptParameters>, context: PlanContext): Promise<Plan> {
  const [, firstWord = '', otherWords] = /^\s*(\S*)\s*(.*)$/s.exec(args.name) ?? [];
  const address = args.source ?? firstWord;
  const missing = missingLocalSources([address]);
  if (missing.length > 0) return needs(missing, prediction(args));
  const { template: engine, others } = args;
  if (!engine) for (const key of others.keys()) context.passOver(key);
  const source = await findScript(address, args, context);
  const content = engine
    ? await renderWithOthers(source, { engine, variables: templateVariables(args), others }, context)
    : source;
  const options = { ...args, args: args.args ?? otherWords, python_shell: args.python_shell ?? true };
  return planCommand({ ...args, template: undefined }, context, () =>
    runScript({ address, content }, options, context),
  );
}

const untriggered = (): Plan => waiting('The command was not run, because nothing that it watches changed');

export const cmdStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'cmd.run',
    summary: 'Runs a command.',
    parameters: runParameters,
    refuses: REFUSED_BY_COMMANDS,
    alwaysActs: true,
    plan: planRun,
    react: planRun,
  }),
  defineState({
    name: 'cmd.wait',
    aliases: ['cmd.watch'],
    summary: 'Runs a command when a state that it watches has changed.',
    parameters: runParameters,
    refuses: REFUSED_BY_COMMANDS,
    advice: onchangesAdvice('cmd.wait', 'cmd.run'),
    plan: untriggered,
    react: planRun,
  }),
  defineState({
    name: 'cmd.script',
    summary: 'Fetches a script and runs it.',
    parameters: runScriptParameters,
    refuses: REFUSED_BY_COMMANDS,
    alwaysActs: true,
    plan: planScript,
    react: planScript,
  }),
  defineState({
    name: 'cmd.wait_script',
    summary: 'Fetches a script and runs it when a state that it watches has changed.',
    parameters: runScriptParameters,
    refuses: REFUSED_BY_COMMANDS,
    advice: onchangesAdvice('cmd.wait_script', 'cmd.script'),
    plan: untriggered,
    react: planScript,
  }),
];
