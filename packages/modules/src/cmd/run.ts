import { TextDecoder } from 'node:util';
import { BrineError, dict, type Dict, type Logger } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { runProcess, startInBackground, type RunOptions } from '../host/process';
import { prepareLaunch, type Command } from './launch';
import type { CommandOptions } from './parameters';

export interface CommandResult {
  readonly pid: number;
  /** None for a command that still runs in the background. */
  readonly retcode: number | null;
  readonly stdout: string;
  readonly stderr: string;
  readonly timedOut: boolean;
}

export interface RunSettings extends CommandOptions {
  /** Set when only the exit status matters, which saves capturing the output. */
  readonly statusOnly?: boolean;
}

export async function runCommand(command: Command, options: RunSettings, context: HostContext): Promise<CommandResult> {
  const decoder = decoderFor(options.output_encoding);
  const launch = await prepareLaunch(command, options, context);
  const stdin = options.stdin_raw_newlines ? options.stdin : options.stdin?.replaceAll('\\n', '\n');
  if (options.bg) {
    if (options.timeout) throw new BrineError('a command in the background cannot have a timeout');
    return { pid: await startInBackground(launch, stdin), retcode: null, stdout: '', stderr: '', timedOut: false };
  }
  const run = { output: outputFor(options), stdin, timeoutSeconds: options.timeout, signal: context.signal };
  const { pid, status, timedOut, ...output } = await runProcess(launch, run);
  const read = (bytes: Buffer): string => (options.rstrip ? decoder.decode(bytes).trimEnd() : decoder.decode(bytes));
  let stdout = read(output.stdout);
  const stderr = read(output.stderr);
  const succeeded =
    options.success_retcodes.includes(status) ||
    options.success_stdout.some((sign) => stdout.includes(sign)) ||
    options.success_stderr.some((sign) => stderr.includes(sign));
  if (timedOut) stdout += `${stdout && '\n'}Timed out after ${options.timeout ?? 0} seconds`;
  const result = { pid, retcode: timedOut ? 1 : succeeded ? 0 : status, stdout, stderr, timedOut };
  if (options.hide_output) return { ...result, stdout: '', stderr: '' };
  logOutput(result, options.output_loglevel, context.log);
  return result;
}

/** Renders the command and its folder, if a `template` engine is named, and runs it. */
export async function runTemplated(
  command: Command,
  options: RunSettings,
  context: HostContext,
): Promise<CommandResult> {
  const { template, cwd, saltenv = context.saltenv } = options;
  if (!template) return runCommand(command, options, context);
  const render = async (text: string): Promise<string> =>
    context.templates.renderText(template, { text, path: '<command>', saltenv });
  const rendered = typeof command === 'string' ? await render(command) : await Promise.all(command.map(render));
  return runCommand(rendered, { ...options, cwd: cwd && (await render(cwd)) }, context);
}

/** A result in the shape of `cmd.run_all`. */
export function resultFields({ pid, retcode, stdout, stderr }: CommandResult): Dict {
  return dict({ pid, retcode, stdout, stderr });
}

function outputFor({ statusOnly, success_stdout, success_stderr, redirect_stderr }: RunSettings): RunOptions['output'] {
  if (statusOnly && success_stdout.length + success_stderr.length === 0) return 'discarded';
  return redirect_stderr ? 'joined' : 'apart';
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding.replace(/^latin-/i, 'latin'), { ignoreBOM: true });
  } catch (cause) {
    throw new BrineError(`the output encoding '${encoding}' is not known`, { cause });
  }
}

function logOutput({ pid, retcode, stdout, stderr }: CommandResult, level: string, log: Logger): void {
  if (level === 'quiet') return;
  const message = [`Process ${pid} exited with ${String(retcode)}`, stdout, stderr].filter(Boolean).join('\n');
  if (level === 'error' || level === 'critical') log.error(message);
  else if (level === 'warning') log.warn(message);
  else if (level === 'info') log.info(message);
  else log.debug(message);
}
