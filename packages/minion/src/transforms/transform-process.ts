import { spawn, type ChildProcess } from 'node:child_process';
import { Duplex } from 'node:stream';
import { faultOf } from '@brine/catalog';
import { Allowance, describeOvertime, type StageOutcome } from '@brine/compiler';
import { BrineError, describeError, killWhenOrphaned, unlessAborted, unwatched } from '@brine/core';
import type { Call, Dict, FunctionCaller, Logger, Value } from '@brine/core';
import { answer, channelOver, ConnectionLostError, hear, routes, type BodyOf, type Channel } from '@brine/transport';
import { fromTransformer, toTransformer } from './messages';

const HEAP_MEGABYTES = 1024;

type Order = BodyOf<typeof toTransformer.apply>;

/** A child process that applies a site's transforms, one stage at a time. One that runs away takes only this down. */
export class TransformProcess {
  readonly #child: ChildProcess;
  readonly #channel: Channel;
  readonly #ended: Promise<string>;
  #work: (Order & { readonly functions: FunctionCaller }) | undefined;
  #lastToRun: string | undefined;
  #allowance: Allowance | undefined;
  #causeOfDeath: string | undefined;

  constructor(program: string, log: Logger) {
    const child = spawn(process.execPath, [`--max-old-space-size=${HEAP_MEGABYTES}`, program], {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    });
    this.#child = child;
    child.on('error', (error) => (this.#causeOfDeath ??= `could not be started: ${describeError(error)}`));
    child.stderr?.on('data', (text: Buffer) => {
      if (text.includes('out of memory')) this.#causeOfDeath = `used more than ${HEAP_MEGABYTES} MB of memory`;
    });
    this.#ended = new Promise((resolve) => {
      child.on('close', (code, signal) => resolve(`ended its process (${signal ?? `exit code ${code ?? 0}`})`));
    });
    // Node leaves `stdio` unset when it runs out of descriptors.
    const pipe = child.pid === undefined ? undefined : child.stdio[3];
    if (!(pipe instanceof Duplex)) throw new BrineError('cannot start a process for the transforms');
    killWhenOrphaned(child);
    this.#channel = channelOver(pipe, log);
    const running = hear(fromTransformer.running, (transform) => this.#onRunning(transform));
    this.#channel.serve(
      routes(
        running,
        answer(fromTransformer.call, (call) => this.#call(call)),
        answer(fromTransformer.lookUp, (names) => this.#lookUp(names)),
      ),
      null,
    );
  }

  get isAlive(): boolean {
    return this.#channel.isOpen && !this.#child.killed;
  }

  async apply(order: Order, functions: FunctionCaller, signal: AbortSignal): Promise<StageOutcome> {
    this.#work = { ...order, functions };
    try {
      const applying = this.#channel.request(toTransformer.apply, { ...order, grains: unwatched(order.grains) });
      return await unlessAborted(signal, applying);
    } catch (error) {
      this.kill();
      if (!(error instanceof ConnectionLostError)) throw error;
      const ending = await this.#ended;
      const cause = this.#causeOfDeath ?? ending;
      throw this.#lastToRun === undefined
        ? new BrineError(`a run of the transforms ${cause}`)
        : faultOf(this.#lastToRun, cause);
    } finally {
      this.#work = undefined;
      this.#allowance?.end();
    }
  }

  kill(): void {
    this.#child.kill('SIGKILL');
  }

  #onRunning(transform: string | null): void {
    this.#allowance?.end();
    if (transform === null || !this.#work) return;
    const { timeoutSeconds } = this.#work;
    this.#lastToRun = transform;
    this.#allowance = new Allowance(timeoutSeconds, () => {
      this.#causeOfDeath = describeOvertime(timeoutSeconds);
      this.kill();
    });
  }

  /** Reading a slow grain is what has it looked up. */
  #lookUp(names: readonly string[]): Dict {
    return new Map(names.map((name) => [name, this.#work?.grains.get(name) ?? null]));
  }

  #call(call: Call): Promise<Value> {
    if (!this.#work) throw new BrineError('the transform that made this call has ended');
    const answering = Promise.resolve(this.#work.functions.call(call));
    return this.#allowance?.waitFor(answering) ?? answering;
  }
}
