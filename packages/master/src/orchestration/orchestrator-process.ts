import { spawn, type ChildProcess } from 'node:child_process';
import { Duplex } from 'node:stream';
import { BrineError, describeError, killWhenOrphaned, type Logger } from '@brine/core';
import { channelOver, type Channel } from '@brine/transport';
import { RENDER_LIMITS } from '../render/pool';
import { toOrchestrator } from './messages';

const TICK_MS = 1000;
/** How long one that has been told to stop may compute without a pause. */
const STOPPING_COMPUTE_MS = 3000;

/** The child process in which one orchestration compiles and runs, under the limits of a render process. */
export class OrchestratorProcess {
  readonly channel: Channel;
  /** Resolves when the process has gone, with why, as a clause. */
  readonly died: Promise<string>;
  readonly #child: ChildProcess;
  #computeMs = RENDER_LIMITS.computeMs;
  #cause: string | undefined;

  constructor(program: string, log: Logger) {
    const { heapMegabytes } = RENDER_LIMITS;
    const child = spawn(process.execPath, [`--max-old-space-size=${heapMegabytes}`, program], {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    });
    child.on('error', (error) => (this.#cause ??= `it could not be started: ${describeError(error)}`));
    // Node leaves `stdio` unset when it runs out of descriptors.
    const pipe = child.pid === undefined ? undefined : child.stdio[3];
    if (!(pipe instanceof Duplex)) throw new BrineError('the master cannot start a process for the orchestration');
    killWhenOrphaned(child);
    child.stderr?.on('data', (text: Buffer) => {
      if (text.includes('out of memory')) this.#cause = `it used more than ${heapMegabytes} MB of memory`;
    });
    this.#child = child;
    this.channel = channelOver(pipe, log);
    this.died = new Promise((resolve) => {
      child.on('close', (code, signal) =>
        resolve(this.#cause ?? `its process ended (${signal ?? `exit code ${code ?? 0}`})`),
      );
    });
    this.#watch();
  }

  stop(reason: string): void {
    this.#computeMs = STOPPING_COMPUTE_MS;
    this.channel.notify(toOrchestrator.stop, reason);
  }

  /** Leaves it a moment to pass a stop on to its commands. */
  killSoon(cause: string): void {
    setTimeout(() => this.kill(cause), TICK_MS).unref();
  }

  kill(cause?: string): void {
    this.#cause ??= cause;
    this.#child.kill('SIGKILL');
  }

  #watch(): void {
    let silentMs = 0;
    const timer = setInterval(() => {
      if (silentMs >= this.#computeMs)
        this.kill(`it computed for more than ${this.#computeMs / 1000} s without a pause`);
      if (silentMs === 0)
        this.channel.request(toOrchestrator.probe, null).then(
          () => (silentMs = 0),
          () => undefined,
        );
      silentMs += TICK_MS;
    }, TICK_MS);
    void this.died.then(() => clearInterval(timer));
  }
}
