import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { environmentOf } from '../host/environment';
import { targetAt } from '../host/paths';
import type { Launch } from '../host/process';
import { which } from '../host/query';
import { findIdentity, launchAs, loginEnvironment } from './identity';
import type { CommandOptions } from './parameters';
import { quoteWord, splitWords } from './words';

/** A line for a shell, or the words of one. */
export type Command = string | readonly string[];

const LOCALE_VARIABLES =
  'LC_CTYPE LC_NUMERIC LC_TIME LC_COLLATE LC_MONETARY LC_MESSAGES LC_PAPER LC_NAME LC_ADDRESS LC_TELEPHONE ' +
  'LC_MEASUREMENT LC_IDENTIFICATION LANGUAGE';

/** Works out the program, folder, environment and identity with which a command starts. */
export async function prepareLaunch(command: Command, options: CommandOptions, context: HostContext): Promise<Launch> {
  const shell = findShell(options.shell, context);
  const identity = await findIdentity(options.runas ?? context.runas, options.group);
  const login = identity ? await loginEnvironment(identity.user, shell, context) : {};
  const env = environmentFor(options, login, context);
  const cwd = workingFolder(options.cwd, identity?.user.home ?? homedir());
  const words = options.python_shell ? [shell, '-c', lineOf(command)] : programAndArguments(command, cwd, env);
  if (words.some((word) => word.includes('\0'))) throw new BrineError('a command cannot hold a NUL character');
  const { umask = context.umask } = options;
  const [program = '', ...args] = umask === undefined ? words : underUmask(umask, words);
  const launch = { program, args, cwd, env };
  return identity ? launchAs(identity, launch) : launch;
}

export function lineOf(command: Command): string {
  return typeof command === 'string' ? command : command.map(quoteWord).join(' ');
}

function findShell(asked: string | undefined, { grains }: HostContext): string {
  const grain = grains.get('shell');
  const name = asked ?? (typeof grain === 'string' ? grain : '/bin/sh');
  const shell = which(name);
  if (shell === undefined) throw new BrineError(`the shell ${name} is not available`);
  return shell;
}

function environmentFor(options: CommandOptions, login: NodeJS.ProcessEnv, context: HostContext): NodeJS.ProcessEnv {
  // With the daemon's NOTIFY_SOCKET, a command would speak to systemd in the minion's name.
  const { NOTIFY_SOCKET, ...inherited } = environmentOf(context);
  const locale = options.reset_system_locale ? LOCALE_VARIABLES.split(' ').map((name) => [name, 'C'] as const) : [];
  const env: NodeJS.ProcessEnv = {
    ...(options.clean_env ? {} : inherited),
    ...Object.fromEntries(locale),
    ...login,
    ...Object.fromEntries(options.env ?? []),
  };
  if (options.prepend_path) env.PATH = env.PATH ? `${options.prepend_path}:${env.PATH}` : options.prepend_path;
  return env;
}

function workingFolder(cwd: string | undefined, home: string): string {
  if (!cwd) return targetAt(home)?.isDirectory() ? home : '/';
  if (!isAbsolute(cwd)) throw new BrineError(`the working folder '${cwd}' is not an absolute path`);
  if (!targetAt(cwd)?.isDirectory()) throw new BrineError(`the working folder ${cwd} does not exist`);
  return cwd;
}

function programAndArguments(command: Command, cwd: string, env: NodeJS.ProcessEnv): string[] {
  const [name, ...args] = typeof command === 'string' ? splitWords(command) : command;
  if (name === undefined) throw new BrineError('the command is empty');
  const program = which(name.includes('/') ? resolve(cwd, name) : name, env.PATH);
  if (program === undefined)
    throw new BrineError(`there is no program '${name}', and the command runs without a shell`);
  return [program, ...args];
}

// Changing this process's own umask would reach the files that other jobs are creating.
function underUmask(umask: number, words: readonly string[]): string[] {
  return ['/bin/sh', '-c', `umask ${umask.toString(8)} && exec "$@"`, 'sh', ...words];
}
