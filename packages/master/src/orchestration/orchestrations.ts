import { setMaxListeners } from 'node:events';
import { BrineError, unlessAborted } from '@brine/core';
import type { Returned } from '@brine/functions';
import type { RunnerContext } from '../runners/context';
import type { Assignment } from './messages';

/** Each is a process. Those that nobody waits at a terminal for queue beyond this many. */
const MOST_UNATTENDED = 16;
const MOST_QUEUED = 1000;
const MOST_RUNNING = 64;
const DEEPEST_NESTING = 5;

/** The orchestrations that run or wait their turn. */
export class Orchestrations {
  readonly #stoppers = new Map<string, AbortController>();
  readonly #closing = new AbortController();
  readonly #runs = new Set<Promise<unknown>>();
  readonly #queue = new Set<() => void>();
  #unattended = 0;

  /** `program` is the script that calls `serveOrchestration`. */
  constructor(
    private readonly program: string,
    private readonly masterOpts: Assignment['masterOpts'],
  ) {
    setMaxListeners(MOST_RUNNING, this.#closing.signal);
  }

  get jids(): string[] {
    return [...this.#stoppers.keys()];
  }

  async run(call: Assignment['call'], context: RunnerContext): Promise<Returned> {
    const { jid, initiator, nesting = 0 } = context;
    if (jid === undefined) throw new BrineError('an orchestration must be stored as a job');
    if (nesting >= DEEPEST_NESTING) throw new BrineError(`orchestrations nest at most ${DEEPEST_NESTING} deep`);
    this.#closing.signal.throwIfAborted();
    const stopper = new AbortController();
    const signal = context.signal ? AbortSignal.any([stopper.signal, context.signal]) : stopper.signal;
    const assignment = {
      jid,
      call,
      masterOpts: this.masterOpts,
      snapshot: context.snapshot,
      environment: context.environment,
      secrets: context.secrets ?? [],
    };
    const start = () => this.#start(assignment, { ...context, signal });
    this.#stoppers.set(jid, stopper);
    try {
      // A nested one that queued could wait for the place of the one that waits for it.
      return await (initiator.startedBy === undefined || nesting > 0 ? start() : this.#inTurn(start, signal));
    } finally {
      this.#stoppers.delete(jid);
    }
  }

  /** From this call on, it starts nothing on any minion. False if there is no such orchestration. */
  stop(jid: string, reason: string): boolean {
    this.#stoppers.get(jid)?.abort(new BrineError(reason));
    return this.#stoppers.has(jid);
  }

  async close(): Promise<void> {
    this.#closing.abort(new BrineError('the master stopped'));
    for (const stopper of this.#stoppers.values()) stopper.abort(this.#closing.signal.reason);
    await Promise.allSettled(this.#runs);
  }

  async #start(assignment: Assignment, context: RunnerContext & { signal: AbortSignal }): Promise<Returned> {
    const { supervise } = await import('./supervisor');
    if (this.#runs.size >= MOST_RUNNING) throw new BrineError(`${MOST_RUNNING} orchestrations are already running`);
    const run = supervise({ program: this.program, assignment, closing: this.#closing.signal }, context);
    this.#runs.add(run);
    return run.finally(() => this.#runs.delete(run));
  }

  async #inTurn(start: () => Promise<Returned>, signal: AbortSignal): Promise<Returned> {
    if (this.#queue.size >= MOST_QUEUED) throw new BrineError(`${MOST_QUEUED} orchestrations already wait their turn`);
    let admit = (): void => undefined;
    const turn = new Promise<void>((resolve) => this.#queue.add((admit = resolve)));
    this.#admitNext();
    try {
      await unlessAborted(signal, turn);
      return await start();
    } finally {
      if (!this.#queue.delete(admit)) this.#unattended--;
      this.#admitNext();
    }
  }

  #admitNext(): void {
    const [admit] = this.#queue;
    if (!admit || this.#unattended >= MOST_UNATTENDED) return;
    this.#queue.delete(admit);
    this.#unattended++;
    admit();
  }
}
