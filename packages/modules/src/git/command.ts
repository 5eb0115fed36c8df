import { maskPasswords } from '@brine/core';
import { either, flag, listOf, optional, required, text, type HostContext } from '@brine/functions';
import { splitWords } from '../cmd/words';
import { user } from './parameters';
import { failureOf, Git, type GitSettings } from './repository';

const words = either(text, listOf(text));

export const cwd = required(text, 'The path of the checkout.');

/** What most of the functions take after their own arguments. */
export const manner = { user, ignore_retcode: optional(flag, 'Whether a failure of git is passed over.', false) };

export const withOptions = {
  opts: optional(words, 'More options for the command.', []),
  git_opts: optional(words, 'Options for git itself.', []),
  ...manner,
};

interface CommandSettings extends GitSettings {
  readonly opts?: string | string[];
  readonly git_opts?: string | string[];
  readonly ignore_retcode?: boolean;
}

/** Runs one of git's commands for an operator. An operand that is undefined is left out. */
export async function runGit(
  command: string,
  operands: readonly (string | undefined)[],
  settings: CommandSettings,
  context: HostContext,
): Promise<{ stdout: string; stderr: string }> {
  const split = (given: string | string[] = []): string[] => (typeof given === 'string' ? splitWords(given) : given);
  const given = operands.filter((operand) => operand !== undefined);
  const args = [...split(settings.git_opts), ...command.split(' '), ...split(settings.opts), ...given];
  const answer = await new Git(settings, context).attempt(...args);
  if (answer.status !== 0 && !settings.ignore_retcode) throw failureOf(answer);
  return { stdout: maskPasswords(answer.stdout.trimEnd()), stderr: answer.stderr };
}

export async function outputOf(...call: Parameters<typeof runGit>): Promise<string> {
  return (await runGit(...call)).stdout;
}
