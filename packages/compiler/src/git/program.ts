import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { BrineError, describeError, killWhenOrphaned, maskPasswords } from '@brine/core';

const KILL_AFTER_MS = 2000;
const KEPT_OF_STDERR = 4000;

/** A hook that calls `salt-run` or `salt-call` hands down the first of these. Traces would print logins. */
const MISLEADING =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+|TRACE\w*|CURL_VERBOSE)$/;

const OWN_CONFIG = ['core.hooksPath=/dev/null', 'protocol.ext.allow=never', 'maintenance.auto=false'];
const OWN_VARIABLES = { GIT_TERMINAL_PROMPT: '0', GIT_NO_REPLACE_OBJECTS: '1', LC_ALL: 'C' };

export interface GitCommand {
  readonly gitDir: string;
  readonly args: readonly string[];
  /** Each is `name=value`. Like `args`, it shows in the list of processes. */
  readonly config?: readonly string[];
  readonly variables?: Readonly<Record<string, string>>;
  readonly input?: readonly string[];
  /** For a command that depends on another host: how long it may print nothing. */
  readonly patienceSeconds?: number;
  readonly signal: AbortSignal;
}

/** Runs `git`, and gives what `read` makes of its output. It has no terminal, so neither it nor `ssh` can ask anything. */
export async function runGit<T>(command: GitCommand, read: (output: Readable) => Promise<T>): Promise<T> {
  const { gitDir, args, config = [], variables, input = [], patienceSeconds, signal } = command;
  signal.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([name]) => !MISLEADING.test(name));
  const options = [`--git-dir=${gitDir}`, ...[...OWN_CONFIG, ...config].flatMap((entry) => ['-c', entry])];
  const env = { ...Object.fromEntries(inherited), ...OWN_VARIABLES, ...variables };
  const child = spawn('git', [...options, ...args], { cwd: '/', env, detached: true });
  const exited = new Promise<number | null>((resolve, reject) => {
    child.on('close', resolve);
    child.on('error', (error) => reject(new BrineError(`cannot run git: ${describeError(error)}`)));
  });
  const { pid } = child;
  if (pid === undefined) await exited;

  let stderr = '';
  let stoppedFor: Error | undefined;
  let killer: NodeJS.Timeout | undefined;
  const stop = (cause: unknown): void => {
    stoppedFor ??= new BrineError(describeError(cause));
    // Git removes its lock files on the first of these.
    signalGroup(pid, 'SIGTERM');
    killer ??= setTimeout(() => {
      signalGroup(pid, 'SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    }, KILL_AFTER_MS);
  };
  const onAbort = (): void => stop(signal.reason);
  signal.addEventListener('abort', onAbort);
  let watch: NodeJS.Timeout | undefined;
  if (patienceSeconds !== undefined) {
    watch = setTimeout(stop, patienceSeconds * 1000, new BrineError(`it gave no answer for ${patienceSeconds} s`));
    killWhenOrphaned(child, { withGroup: true });
  }
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-KEPT_OF_STDERR);
    watch?.refresh();
  });
  child.stdin.on('error', () => undefined).end(input.map((line) => `${line}\n`).join(''));
  try {
    const reading = read(child.stdout);
    const [code] = await Promise.all([exited, reading.catch(stop)]);
    if (code !== 0) throw stoppedFor ?? new BrineError(complaintIn(stderr) || `git ended with ${code ?? 'a signal'}`);
    return await reading;
  } finally {
    clearTimeout(watch);
    clearTimeout(killer);
    signal.removeEventListener('abort', onAbort);
  }
}

function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (leader !== undefined) process.kill(-leader, signal);
  } catch {
    // They have all ended.
  }
}

/** What git or the server said, on one line, without progress reports and general advice. */
function complaintIn(stderr: string): string {
  const noise =
    /^(From |[ +*-]{2}|hint:|fatal: Could not read from remote|Please make sure|and the repository exists)|\d+% \(|, done\.|: Total \d/;
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() !== '' && !noise.test(line));
  const said = lines.slice(-4).map((line) => line.replace(/^(fatal|error): /, '').replace(/\.?\s*$/, ''));
  return maskPasswords([...new Set(said)].join('; ').replace(/[^ -~\xa0-\uffff]/g, ' '));
}
