import { spawn, type ChildProcess } from 'node:child_process';
import { Duplex } from 'node:stream';
import { faultOf } from '@brine/catalog';
import { Allowance, describeOvertime, GrainWanted, type StageOutcome } from '@brine/compiler';
import { BrineError, describeError, killWhenOrphaned, unlessAborted, unwatched } from '@brine/core';
import type { Awaitable, Call, Dict, Draft, FunctionCaller, Logger, Value } from '@brine/core';
import { answer, channelOver, ConnectionLostError, hear, routes, type BodyOf, type Channel } from '@brine/transport';
import { fromTransformer, toTransformer } from './messages';
import { packDraft, unpackDraft } from './packed-draft';

const HEAP_MEGABYTES = 1024;
/** All that a stage makes lives until it ends, so collecting the young objects early would only copy them. */
const YOUNG_MEGABYTES = 64;

type Order = Omit<BodyOf<typeof toTransformer.apply>, 'draft'> & { readonly draft: Draft };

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
    const flags = [
      `--max-old-space-size=${HEAP_MEGABYTES}`,
      `--min-semi-space-size=${YOUNG_MEGABYTES}`,
      `--max-semi-space-size=${YOUNG_MEGABYTES}`,
    ];
    const child = spawn(process.execPath, [...flags, program], {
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
        answer(fromTransformer.call, (call) => unlogged(() => this.#call(call))),
        answer(fromTransformer.lookUp, (names) => unlogged(() => this.#lookUp(names))),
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
      const sent = { ...order, draft: packDraft(order.draft), grains: unwatched(order.grains) };
      const { draft, others } = await unlessAborted(signal, this.#channel.request(toTransformer.apply, sent));
      return { draft: unpackDraft(draft), others };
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

/** A compile on this host stops to have a slow grain looked up, and a channel would log that as a bug. */
async function unlogged<T>(work: () => Awaitable<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof GrainWanted ? new BrineError(error.message) : error;
  }
}
