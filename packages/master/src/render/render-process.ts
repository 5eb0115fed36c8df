import { spawn, type ChildProcess } from 'node:child_process';
import { Duplex } from 'node:stream';
import { describeOvertime } from '@brine/compiler';
import {
  BrineError,
  describeError,
  killWhenOrphaned,
  type Call,
  type Dict,
  type Logger,
  type Value,
} from '@brine/core';
import { answer, channelOver, hear, routes, type Channel } from '@brine/transport';
import { fromRenderer, toRenderer, type Suspect } from './messages';

const TICK_MS = 250;
/**
 * Left alone, V8 lets the heap of a busy process grow to four times what it holds. And once the first catalogs have been
 * cached, it expects all later ones to last as well, which makes them dear to collect.
 */
const THRIFTY_HEAP = ['--max-semi-space-size=4', '--heap-growing-percent=50', '--no-allocation-site-pretenuring'];

export interface RenderLimits {
  readonly heapMegabytes: number;
  /** How long a process may compute without a pause before other work is taken out of its way. */
  readonly stallMs: number;
  /** How long it may do so at all. */
  readonly computeMs: number;
  /** How long a host call may take. */
  readonly waitMs: number;
  /** How long the first process is kept with nothing to do, and how long the others are. */
  readonly idleMs: number;
  readonly spareIdleMs: number;
  /** How long tasks wait for the processes that there are before another is started. */
  readonly backlogMs: number;
}

export interface ProcessOptions {
  /** The script that calls `serveRenders`. */
  readonly program: string;
  readonly masterOpts: Dict;
  readonly limits: RenderLimits;
  readonly log: Logger;
}

export interface ProcessEvents {
  hostCall(attempt: number, call: Call): Promise<Value>;
  secretsFound(attempt: number, secrets: string[]): void;
  /** The process has become stalled, or has ceased to be. */
  stallChanged(): void;
  /** `cause` completes a sentence about the culprit. */
  died(cause: string): void;
}

/** One child process that renders, and the watch on it. A heap overflow in a worker thread would abort the master. */
export class RenderProcess {
  readonly channel: Channel;
  /** The attempt that was last heard to be computing. */
  suspect: number | undefined;
  readonly #child: ChildProcess;
  readonly #limits: RenderLimits;
  readonly #events: ProcessEvents;
  #transform: Suspect['transform'];
  #watch: NodeJS.Timeout | undefined;
  #silentMs = 0;
  #isProbed = false;
  #causeOfDeath: string | undefined;

  constructor({ program, masterOpts, limits, log }: ProcessOptions, events: ProcessEvents) {
    this.#limits = limits;
    this.#events = events;
    const flags = [`--max-old-space-size=${limits.heapMegabytes}`, ...THRIFTY_HEAP];
    this.#child = spawn(process.execPath, [...flags, program], { stdio: ['ignore', 'ignore', 'pipe', 'pipe'] });
    this.#reportDeath();
    // Node leaves `stdio` unset when it runs out of descriptors.
    const pipe = this.#child.pid === undefined ? undefined : this.#child.stdio[3];
    if (!(pipe instanceof Duplex)) throw new BrineError('the master cannot start a render process');
    killWhenOrphaned(this.#child);

    this.channel = channelOver(pipe, log);
    const served = routes<null>(
      hear(fromRenderer.working, ({ attempt, transform }) => {
        this.suspect = attempt;
        this.#transform = transform;
        this.#heardFrom();
      }),
      answer(fromRenderer.hostCall, ({ attempt, call }) => events.hostCall(attempt, call)),
      hear(fromRenderer.secrets, ({ attempt, secrets }) => events.secretsFound(attempt, secrets)),
      hear(fromRenderer.log, ({ level, message }) => log[level](message)),
    );
    this.channel.serve(served, null);
    this.channel.notify(toRenderer.configure, { opts: masterOpts, isDebugging: log.isLevelEnabled('debug') });
    void this.channel.closed.then(() => this.kill());
  }

  /** The subject of the sentence that a cause of death completes. */
  get culprit(): string {
    return this.#transform ? `the transform '${this.#transform.name}'` : 'the compile';
  }

  get isStalled(): boolean {
    return this.suspect !== undefined && this.#silentMs >= this.#limits.stallMs;
  }

  /** The watch runs only while there is work, so that an idle master sleeps. */
  setBusy(isBusy: boolean): void {
    if (isBusy) this.#watch ??= setInterval(() => this.#tick(), TICK_MS);
    else {
      clearInterval(this.#watch);
      this.#watch = undefined;
      this.#silentMs = 0;
    }
  }

  kill(): void {
    this.setBusy(false);
    this.#child.kill('SIGKILL');
  }

  #tick(): void {
    if (!this.#isProbed) {
      this.#isProbed = true;
      void this.channel.request(toRenderer.probe, null).then(
        () => {
          this.#isProbed = false;
          this.#heardFrom();
        },
        () => undefined,
      );
      return;
    }
    const wasStalled = this.isStalled;
    this.#silentMs += TICK_MS;
    if (this.isStalled !== wasStalled) this.#events.stallChanged();
    const seconds = this.#transform?.timeoutSeconds ?? this.#limits.computeMs / 1000;
    if (this.#silentMs < seconds * 1000) return;
    this.#causeOfDeath = this.#transform
      ? describeOvertime(seconds)
      : `computed for more than ${seconds} s without a pause`;
    this.kill();
  }

  #heardFrom(): void {
    const wasStalled = this.isStalled;
    this.#silentMs = 0;
    if (wasStalled) this.#events.stallChanged();
  }

  #reportDeath(): void {
    const child = this.#child;
    child.on('error', (error) => (this.#causeOfDeath ??= `could not be started: ${describeError(error)}`));
    child.stderr?.on('data', (text: Buffer) => {
      if (text.includes('out of memory'))
        this.#causeOfDeath = `used more than ${this.#limits.heapMegabytes} MB of memory`;
    });
    child.on('close', (code, signal) => {
      this.setBusy(false);
      this.#events.died(this.#causeOfDeath ?? `ended its render process (${signal ?? `exit code ${code ?? 0}`})`);
    });
  }
}
