import { isDict, isList, str } from '@brine/core';
import {
  bindArguments,
  flag,
  integer,
  number,
  oneOrMore,
  optional,
  text,
  type Arguments,
  type ValueType,
} from '@brine/functions';
import { octalMode } from '../file/mode';

const environment: ValueType<Map<string, string>> = {
  label: 'a mapping of variables, or a list of such',
  read(value) {
    const parts = isList(value) ? value : [value];
    if (!parts.every((part) => isDict(part))) return undefined;
    return new Map(parts.flatMap((part) => [...part]).map(([name, item]) => [str(name), str(item ?? '')]));
  },
};

function commaSeparated<T>(item: ValueType<T>): ValueType<T[]> {
  const list = oneOrMore(item);
  return { ...list, read: (value) => list.read(typeof value === 'string' ? value.trim().split(/\s*,\s*/) : value) };
}

/** How a command runs, for functions and states alike. The first ones stand in Salt's order, for positional calls. */
export const commandParameters = {
  cwd: optional(text, "The working folder. By default it is the user's home."),
  stdin: optional(text, "Text for the command's standard input, in which \\n stands for a line break."),
  runas: optional(text, 'The user to run as, with their groups and login environment.'),
  group: optional(text, 'The primary group to run with.'),
  shell: optional(text, 'The shell that interprets the command. By default it is the shell grain.'),
  python_shell: optional(flag, 'Whether a shell interprets the command. If not, it is only split into words.'),
  env: optional(environment, 'More environment variables. Their values are not expanded.'),
  clean_env: optional(flag, "Whether to leave out the minion's own environment.", false),
  template: optional(text, 'The engine that renders the command or script first.'),
  rstrip: optional(flag, 'Whether output loses its trailing white space.', true),
  umask: optional(octalMode, 'The umask for the command.'),
  output_encoding: optional(text, "The encoding of the command's output.", 'utf-8'),
  output_loglevel: optional(text, 'The level at which output is logged, or quiet.', 'debug'),
  hide_output: optional(flag, 'Whether to leave the output out of the return and the log.', false),
  timeout: optional(number, 'Seconds after which the command and its children are killed.'),
  reset_system_locale: optional(flag, 'Whether the command runs in the C locale.', true),
  ignore_retcode: optional(flag, "Whether the call's own exit status is 0 whatever the command's is.", false),
  saltenv: optional(text, 'The environment of the script, and of what a template imports.'),
  bg: optional(flag, 'Whether to start the command and not wait for it.', false),
  prepend_path: optional(text, 'Folders to put at the front of PATH.'),
  redirect_stderr: optional(flag, 'Whether standard error joins standard output.'),
  stdin_raw_newlines: optional(flag, 'Whether \\n in stdin stays as it is written.', false),
  success_retcodes: optional(commaSeparated(integer), 'Exit statuses that count as 0.', []),
  success_stdout: optional(commaSeparated(text), 'Texts that mean success when standard output holds one.', []),
  success_stderr: optional(commaSeparated(text), 'Texts that mean success when standard error holds one.', []),
};

export type CommandOptions = Arguments<typeof commandParameters>;

/** What a command runs with when nothing is said. */
export function usualOptions(): CommandOptions {
  return bindArguments({ name: 'cmd.run', parameters: commandParameters }, [], new Map());
}

export const REFUSED_BY_COMMANDS = ['root', 'use_vt', 'password', 'encoded_cmd', 'log_callback', 'pillar', 'pillarenv'];
