import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { BrineError, describeError, errorCode } from '@brine/core';
import { openPipes } from './pipes';
import { stopCommand } from './stop';

/** How much of each of a command's two streams is kept. */
export const OUTPUT_LIMIT = 8 * 1024 * 1024;

const LONGEST_TIMER = 2 ** 31 - 1;

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly uid?: number | undefined;
  readonly gid?: number | undefined;
}

export interface RunOptions {
  readonly output: 'apart' | 'joined' | 'discarded';
  readonly stdin?: string | undefined;
  readonly timeoutSeconds?: number | undefined;
  readonly signal: AbortSignal;
}

export interface Finished {
  readonly pid: number;
  /** The exit status, or minus the number of the signal that ended it. */
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  readonly timedOut: boolean;
}

/** Runs a program until it ends and its output closes. A timeout or an abort kills it with its children. */
export async function runProcess(launch: Launch, options: RunOptions): Promise<Finished> {
  const { signal, stdin, timeoutSeconds } = options;
  throwIfStopped(signal);
  const { child, streams } = startWithOutput(launch, options);
  const stdout = new Capture();
  const stderr = options.output === 'joined' ? stdout : new Capture();
  const closed = streams.map((stream, index) => (index === 0 ? stdout : stderr).drain(stream));
  const pid = await pidOf(child, launch);
  feed(child, stdin);

  let stop = (): void => undefined;
  let stopping: Promise<void> | undefined;
  const stopped = new Promise<void>((resolve) => {
    stop = () => resolve((stopping ??= stopCommand(pid, streams, signal.reason)));
  });
  const deadline = new AbortController();
  const timer = timeoutSeconds
    ? setTimeout(() => deadline.abort(), Math.min(timeoutSeconds * 1000, LONGEST_TIMER))
    : undefined;
  for (const cause of [signal, deadline.signal]) cause.addEventListener('abort', stop);
  if (signal.aborted) stop();
  const ended = Promise.all([once(child, 'exit'), ...closed]);
  // A job that is stopped does not wait for a command that was left running, or that cannot die.
  await Promise.race([ended, stopped.then(async () => signal.aborted || (await ended))]);
  await stopping;
  clearTimeout(timer);
  signal.removeEventListener('abort', stop);
  throwIfStopped(signal);

  const status = child.signalCode ? -constants.signals[child.signalCode] : (child.exitCode ?? 1);
  const errors = stderr === stdout ? Buffer.alloc(0) : stderr.bytes();
  return { pid, status, stdout: stdout.bytes(), stderr: errors, timedOut: deadline.signal.aborted };
}

/** Starts a program that outlives the job, and gives its process id. */
export async function startInBackground(launch: Launch, stdin: string | undefined): Promise<number> {
  const child = start(launch, [stdin === undefined ? 'ignore' : 'pipe', 'ignore', 'ignore']);
  const pid = await pidOf(child, launch);
  feed(child, stdin);
  child.unref();
  return pid;
}

function start({ program, args, ...options }: Launch, stdio: StdioOptions): ChildProcess {
  try {
    // A session of its own is what lets it be killed with its children.
    return spawn(program, args, { ...options, stdio, detached: true });
  } catch (cause) {
    throw new BrineError(`${program} cannot be started (${errorCode(cause) ?? 'unknown cause'})`, { cause });
  }
}

function startWithOutput(launch: Launch, { output, stdin }: RunOptions): { child: ChildProcess; streams: Readable[] } {
  const input = stdin === undefined ? 'ignore' : 'pipe';
  if (output === 'discarded') return { child: start(launch, [input, 'ignore', 'ignore']), streams: [] };
  const pipes = openPipes(output === 'joined' ? 1 : 2);
  for (const { reader } of pipes) reader.resume();
  try {
    const child = start(launch, [input, pipes[0]?.writer ?? 'pipe', pipes.at(-1)?.writer ?? 'pipe']);
    const streams = [...pipes.map(({ reader }) => reader), child.stdout, child.stderr];
    return { child, streams: streams.filter((stream) => stream !== null) };
  } finally {
    for (const { writer } of pipes) closeSync(writer);
  }
}

async function pidOf(child: ChildProcess, { program }: Launch): Promise<number> {
  if (child.pid !== undefined) return child.pid;
  const failure: unknown[] = await once(child, 'error');
  throw new BrineError(`${program} cannot be started: ${describeError(failure[0])}`);
}

function feed(child: ChildProcess, input: string | undefined): void {
  // A program is free to exit without reading its input.
  child.stdin?.on('error', () => undefined).end(input);
}

function throwIfStopped(signal: AbortSignal): void {
  if (signal.aborted) throw new BrineError('the command was stopped, because its job was');
}

/** The start of a stream. The rest is read and dropped, so that a chatty command still runs to its end. */
class Capture {
  readonly #chunks: Buffer[] = [];
  #length = 0;

  async drain(stream: Readable): Promise<void> {
    stream.on('data', (chunk: Buffer) => {
      if (this.#length < OUTPUT_LIMIT) this.#chunks.push(chunk.subarray(0, OUTPUT_LIMIT - this.#length));
      this.#length += chunk.length;
    });
    await once(stream, 'close');
  }

  bytes(): Buffer {
    const dropped = this.#length - OUTPUT_LIMIT;
    const note = dropped > 0 ? `\n[${dropped} more bytes of output were not kept]` : '';
    return Buffer.concat([...this.#chunks, Buffer.from(note)]);
  }
}
