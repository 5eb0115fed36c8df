import { BrineError } from '@brine/core';
import type { HostContext, NeedsPlan, Resource } from '@brine/functions';
import { prepareLaunch } from '../cmd/launch';
import { usualOptions } from '../cmd/parameters';
import { needs } from '../plans';
import { runProcess } from './process';
import { programPath, which, type Answer } from './query';

const MOST_LINES_SHOWN = 20;

export interface ActOptions {
  /** Given to the program as it is. Without it, standard input is empty, so a question gets no answer. */
  readonly stdin?: string | undefined;
  /** More variables. They win over the C locale. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** The user to run as, with their groups and login environment. Their PATH then decides which program runs. */
  readonly runas?: string | undefined;
  /** By default, the user's home. */
  readonly cwd?: string | undefined;
  readonly timeoutSeconds?: number | undefined;
}

/** Runs one of the system's programs, with no shell and in the C locale. Any exit status but 0 is an error. */
export async function act(
  program: string,
  args: readonly string[],
  context: HostContext,
  options: ActOptions = {},
): Promise<Answer> {
  const answer = await attempt(program, args, context, options);
  if (answer.status !== 0) throw new BrineError(describeFailure(program, answer));
  return answer;
}

/** As `act`, but any exit status is an answer: for a caller that must look at what a failure left behind. */
export async function attempt(
  program: string,
  args: readonly string[],
  context: HostContext,
  { stdin, env, runas, cwd, timeoutSeconds }: ActOptions = {},
): Promise<Answer> {
  if (!runas && which(program, env?.PATH) === undefined)
    throw new BrineError(`the program ${program} is not installed`);
  const variables = new Map(Object.entries({ LC_ALL: 'C', ...(runas ? {} : { PATH: programPath() }), ...env }));
  const settings = { ...usualOptions(), python_shell: false, env: variables, runas, cwd };
  const launch = await prepareLaunch([program, ...args], settings, context);
  const ended = await runProcess(launch, { output: 'apart', stdin, timeoutSeconds, signal: context.signal });
  if (ended.timedOut) throw new BrineError(`${program} was killed after ${timeoutSeconds ?? 0} seconds`);
  return { status: ended.status, stdout: ended.stdout.toString(), stderr: ended.stderr.toString() };
}

/** The end of what a program said as it failed. Its arguments are left out, since they may hold a password. */
export function describeFailure(program: string, { status, stdout, stderr }: Answer): string {
  const said = (stderr.trim() || stdout.trim()).split('\n').slice(-MOST_LINES_SHOWN).join('\n');
  const ending = status < 0 ? `was ended by signal ${-status}` : `failed with exit status ${status}`;
  return `${program} ${ending}${said && `: ${said}`}`;
}

/** Those of the programs, by name or absolute path, that are not installed. For `onceThere` and `needs`. */
export function missingPrograms(...programs: string[]): Resource[] {
  const absent = programs.filter((program) => which(program) === undefined);
  return absent.map((name) => ({ kind: name.includes('/') ? 'file' : 'program', name }));
}

/**
 * The plan of a state that cannot even look without `program`, or undefined when that is installed. It fails, but for
 * a dry run in which an earlier state may install the program.
 */
export function unlessInstalled(program: string, pending: NeedsPlan['pending']): NeedsPlan | undefined {
  const missing = missingPrograms(program);
  return missing.length > 0 ? needs(missing, pending) : undefined;
}
