import { BrineError, dict, type Value } from '@brine/core';
import {
  defineHost,
  defineQuery,
  either,
  flag,
  listOf,
  oneOrMore,
  optional,
  required,
  Returned,
  text,
} from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { readSystemFile, which } from '../host/query';
import { commandParameters, REFUSED_BY_COMMANDS, type CommandOptions } from './parameters';
import { resultFields, runTemplated, type CommandResult, type RunSettings } from './run';
import { loadScript, runScript, scriptParameters } from './script';

interface Variant {
  readonly name: string;
  readonly summary: string;
  /** What holds where the caller says nothing. */
  readonly usually?: Partial<Pick<RunSettings, 'python_shell' | 'redirect_stderr' | 'statusOnly' | 'bg' | 'template'>>;
  readonly answer: (result: CommandResult) => Value;
}

// A template may put any text into a command, so only the operator's own get a shell without asking.
function usesShell({ python_shell }: CommandOptions, { origin, opts }: HostContext, usually = false): boolean {
  return python_shell ?? (usually || origin === 'operator' || opts.get('cmd_safe') === false);
}

function returned(value: Value, { retcode }: CommandResult, { ignore_retcode }: CommandOptions): Returned {
  return new Returned(value, ignore_retcode ? 0 : (retcode ?? 0));
}

function defineCommand({ name, summary, usually = {}, answer }: Variant): HostFunction {
  return defineHost({
    name,
    summary,
    parameters: {
      cmd: required(either(text, listOf(text)), 'The command, as one line or a list of words.'),
      ...commandParameters,
      raise_err: optional(flag, 'Whether a non-zero exit status is an error.', false),
    },
    refuses: REFUSED_BY_COMMANDS,
    async run(args, context) {
      const python_shell = usesShell(args, context, usually.python_shell);
      const redirect_stderr = args.redirect_stderr ?? usually.redirect_stderr;
      const settings = { ...usually, ...args, python_shell, redirect_stderr, bg: usually.bg ?? args.bg };
      const result = await runTemplated(args.cmd, settings, context);
      if (args.raise_err && !args.ignore_retcode && result.retcode)
        throw new BrineError(`the command exited with ${result.retcode}\n${result.stdout}`.trimEnd());
      return returned(answer(result), result, args);
    },
  });
}

function defineScript({ name, summary, usually, answer }: Variant): HostFunction {
  return defineHost({
    name,
    summary,
    parameters: { source: required(text, 'The address of the script.'), ...scriptParameters },
    refuses: REFUSED_BY_COMMANDS,
    async run(args, context) {
      const options = { ...args, template: args.template ?? usually?.template, python_shell: usesShell(args, context) };
      const script = { address: args.source, content: await loadScript(args.source, options, context) };
      const result = await runScript(script, options, context);
      return returned(answer(result), result, args);
    },
  });
}

function defineCode({ name, summary, answer }: Variant): HostFunction {
  const { cwd, ...others } = commandParameters;
  return defineHost({
    name,
    summary,
    parameters: {
      lang: required(text, 'The interpreter, such as python3.'),
      code: required(text, 'The code.'),
      cwd,
      args: optional(oneOrMore(text), 'Arguments for the code.', []),
      ...others,
    },
    refuses: REFUSED_BY_COMMANDS,
    async run(args, context) {
      const script = { address: '', content: Buffer.from(args.code), interpreter: args.lang };
      const options = { ...args, python_shell: false, defaults: undefined, context: undefined };
      const result = await runScript(script, options, context);
      return returned(answer(result), result, args);
    },
  });
}

export const cmdFunctions: readonly HostFunction[] = [
  defineCommand({
    name: 'cmd.run',
    summary: 'Runs a command and returns its output.',
    usually: { redirect_stderr: true },
    answer: ({ stdout }) => stdout,
  }),
  defineCommand({
    name: 'cmd.shell',
    summary: 'Runs a command through a shell and returns its output.',
    usually: { redirect_stderr: true, python_shell: true },
    answer: ({ stdout }) => stdout,
  }),
  defineCommand({
    name: 'cmd.run_all',
    summary: 'Runs a command and returns its pid, retcode, stdout and stderr.',
    answer: resultFields,
  }),
  defineCommand({
    name: 'cmd.run_stdout',
    summary: 'Runs a command and returns its standard output.',
    answer: ({ stdout }) => stdout,
  }),
  defineCommand({
    name: 'cmd.run_stderr',
    summary: 'Runs a command and returns its standard error.',
    answer: ({ stderr }) => stderr,
  }),
  defineCommand({
    name: 'cmd.retcode',
    summary: 'Runs a command and returns its exit status.',
    usually: { redirect_stderr: true, statusOnly: true },
    answer: ({ retcode }) => retcode,
  }),
  defineCommand({
    name: 'cmd.run_bg',
    summary: 'Starts a command, and returns its pid without waiting for it.',
    usually: { bg: true },
    answer: ({ pid }) => dict({ pid }),
  }),
  defineScript({
    name: 'cmd.script',
    summary: 'Fetches a script, runs it, and returns its pid, retcode, stdout and stderr.',
    answer: resultFields,
  }),
  defineScript({
    name: 'cmd.script_retcode',
    summary: 'Fetches a script, renders it with Jinja, runs it, and returns its exit status.',
    usually: { template: 'jinja' },
    answer: ({ retcode }) => retcode,
  }),
  defineCode({
    name: 'cmd.exec_code',
    summary: 'Runs some code in an interpreter, and returns its standard output.',
    answer: ({ stdout }) => stdout,
  }),
  defineCode({
    name: 'cmd.exec_code_all',
    summary: 'Runs some code in an interpreter, and returns its pid, retcode, stdout and stderr.',
    answer: resultFields,
  }),
  defineQuery({
    name: 'cmd.shells',
    summary: 'Lists the shells that /etc/shells allows.',
    parameters: {},
    run: () =>
      readSystemFile('/etc/shells')
        ?.match(/^\/\S+/gm)
        ?.slice() ?? [],
  }),
  defineQuery({
    name: 'cmd.which',
    summary: 'Returns the path of a program, or None.',
    parameters: { cmd: required(text, 'The name of the program.') },
    run: ({ cmd }) => which(cmd) ?? null,
  }),
  defineQuery({
    name: 'cmd.which_bin',
    summary: 'Returns the path of the first of some programs that is installed, or None.',
    parameters: { cmds: required(listOf(text), 'The names of the programs.') },
    run: ({ cmds }) => cmds.map((cmd) => which(cmd)).find((path) => path !== undefined) ?? null,
  }),
  defineQuery({
    name: 'cmd.has_exec',
    summary: 'Tells whether a program is installed.',
    parameters: { cmd: required(text, 'The name of the program.') },
    run: ({ cmd }) => which(cmd) !== undefined,
  }),
];
