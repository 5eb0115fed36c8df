import { spawn, type ChildProcess } from 'node:child_process';
import path from 'node:path';

/** Where the commands under test are. */
export const builtCommands = path.resolve(process.env.BRINE_BIN ?? 'dist/bin');

export interface Finished {
  /** Null when a signal ended the program. */
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface ProgramOptions {
  readonly cwd?: string;
  readonly input?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** A program that has been started, with what it has printed so far. */
export class Program {
  stdout = '';
  stderr = '';
  readonly finished: Promise<Finished>;
  readonly #child: ChildProcess;

  constructor(file: string, args: readonly string[], { cwd, input, env }: ProgramOptions = {}) {
    // Node reads every certificate that this variable names at each start, which doubles the cost of a command.
    const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
    const child = spawn(file, args, { cwd, env: { ...inherited, ...env } });
    child.stdin.on('error', () => undefined).end(input);
    child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    this.#child = child;
    this.finished = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code) => resolve({ code, stdout: this.stdout, stderr: this.stderr }));
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get isRunning(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Finished> {
    this.signal(signal);
    return this.finished;
  }
}

export function runProgram(file: string, args: readonly string[], options?: ProgramOptions): Promise<Finished> {
  return new Program(file, args, options).finished;
}
