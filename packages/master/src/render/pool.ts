import { BrineError, CallRecord, type Replay, within, type Call, type Value } from '@brine/core';
import { ConnectionLostError, type Channel } from '@brine/transport';
import { FairQueue } from './fair-queue';
import { RenderProcess, type ProcessOptions, type RenderLimits } from './render-process';
import type { RenderTask } from './tasks';

export const RENDER_LIMITS: RenderLimits = {
  heapMegabytes: 1024,
  stallMs: 1000,
  computeMs: 60_000,
  waitMs: 600_000,
  idleMs: 120_000,
  spareIdleMs: 5000,
  backlogMs: 300,
};

/** Beyond its size, the pool starts this many processes to stand in for those that are stalled or full. */
const SPARE_PROCESSES = 4;
const MOST_ATTEMPTS_A_PROCESS = 500;
/** A few are sent ahead, so that a process need not wait for the master between tasks. */
const MOST_LOAD_A_PROCESS = 4;
const LOAD_OF_A_CALL_ON_THE_MASTER = 0.25;
/** A process that is killed from outside takes no blame, so its tasks could otherwise be retried for ever. */
const MOST_DEATHS_A_TASK = 3;

interface Job {
  readonly task: RenderTask<unknown>;
  /** The connection that wants the result. */
  readonly client: Pick<Channel, 'isOpen'>;
  readonly record: CallRecord;
  readonly attempt: (renderer: Channel, id: number) => Promise<() => void>;
  readonly fail: (error: unknown) => void;
  deaths: number;
}

interface Attempt {
  readonly job: Job;
  readonly replay: Replay;
  isWaiting: boolean;
}

interface Worker {
  readonly process: RenderProcess;
  readonly attempts: Map<number, Attempt>;
  retirement?: NodeJS.Timeout;
}

/**
 * Spreads renders over a few child processes, started on demand and retired when idle. When one stalls or dies, only
 * the task that it was computing is to blame: the others start again elsewhere, with their host calls replayed.
 */
export class RenderPool {
  readonly #options: ProcessOptions;
  readonly #size: number;
  readonly #workers = new Set<Worker>();
  /** By kind, which take turns, so that a flood of one kind holds up no other. */
  readonly #queues = new Map<string, FairQueue<Job>>();
  #lastAttempt = 0;
  /** Runs while tasks wait. */
  #backlog: NodeJS.Timeout | undefined;

  constructor(options: ProcessOptions, size: number) {
    this.#options = options;
    this.#size = size;
  }

  /** How many tasks no process has yet taken. */
  get waiting(): number {
    return [...this.#queues.values()].reduce((sum, { size }) => sum + size, 0);
  }

  run<Result>(task: RenderTask<Result>, client: Job['client']): Promise<Result> {
    return new Promise((resolve, reject) => {
      const attempt = async (renderer: Channel, id: number) => {
        const result = await task.send(renderer, id);
        return () => resolve(result);
      };
      this.#enqueue({ task, client, record: new CallRecord(), attempt, fail: reject, deaths: 0 }, 'last');
      this.#dispatch();
    });
  }

  close(): void {
    this.#queues.clear();
    clearTimeout(this.#backlog);
    for (const worker of this.#workers) this.#retire(worker);
  }

  #enqueue(job: Job, place: 'first' | 'last'): void {
    const { kind, minion } = job.task;
    const queue = this.#queues.get(kind) ?? new FairQueue<Job>();
    this.#queues.set(kind, queue);
    queue.add(minion, job, place);
  }

  #dispatch(mayGrow = false): void {
    for (let kind = this.#nextKind(); kind !== undefined && this.#hasRoom(mayGrow); kind = this.#nextKind()) {
      const queue = this.#queues.get(kind);
      const job = queue?.take();
      this.#queues.delete(kind);
      if (queue?.isEmpty === false) this.#queues.set(kind, queue);
      try {
        if (!job?.client.isOpen) throw new BrineError('the minion that asked has gone');
        this.#start(job, this.#workerWithRoom() ?? this.#hire());
      } catch (error) {
        job?.fail(error);
      }
    }
    this.#watchBacklog();
  }

  /** A new process costs more than a short burst takes, and has no catalog cached. */
  #watchBacklog(): void {
    if (this.#queues.size === 0) {
      clearTimeout(this.#backlog);
      this.#backlog = undefined;
      return;
    }
    this.#backlog ??= setTimeout(() => {
      this.#backlog = undefined;
      this.#dispatch(true);
    }, this.#options.limits.backlogMs).unref();
  }

  /** A kind that has stalled all the processes but one waits, and leaves that one to the others. */
  #nextKind(): string | undefined {
    const stalled = [...this.#workers].flatMap(({ process, attempts }) =>
      process.isStalled ? [attempts.get(process.suspect ?? 0)?.job.task.kind] : [],
    );
    const most = this.#size + SPARE_PROCESSES - 1;
    return [...this.#queues.keys()].find((kind) => stalled.filter((each) => each === kind).length < most);
  }

  #hasRoom(mayGrow: boolean): boolean {
    if (this.#workerWithRoom()) return true;
    const usable = [...this.#workers].filter(isUsable);
    return usable.length < (mayGrow ? this.#size : 1) && this.#workers.size < this.#size + SPARE_PROCESSES;
  }

  #workerWithRoom(): Worker | undefined {
    return [...this.#workers].find((worker) => isUsable(worker) && loadOf(worker) < MOST_LOAD_A_PROCESS);
  }

  #start(job: Job, worker: Worker): void {
    const id = ++this.#lastAttempt;
    clearTimeout(worker.retirement);
    worker.attempts.set(id, { job, replay: job.record.replay(), isWaiting: false });
    worker.process.setBusy(true);
    job.attempt(worker.process.channel, id).then(
      (deliver) => this.#finish(worker, id, deliver),
      // A lost process is dealt with once it is known why it died.
      (error: unknown) => error instanceof ConnectionLostError || this.#finish(worker, id, () => job.fail(error)),
    );
  }

  #finish(worker: Worker, id: number, deliver: () => void): void {
    if (!worker.attempts.delete(id)) return;
    deliver();
    this.#dispatch();
    if (worker.attempts.size > 0) return;
    worker.process.setBusy(false);
    // The oldest is offered work first, so it has the most catalogs cached.
    const [oldest] = this.#workers;
    const { idleMs, spareIdleMs } = this.#options.limits;
    worker.retirement = setTimeout(() => this.#retire(worker), worker === oldest ? idleMs : spareIdleMs).unref();
  }

  #hire(): Worker {
    const process = new RenderProcess(this.#options, {
      hostCall: (id, call) => this.#hostCall(worker, id, call),
      secretsFound: (id, secrets) => worker.attempts.get(id)?.job.task.onSecrets?.(secrets),
      stallChanged: () => this.#onStallChange(worker),
      died: (cause) => this.#onDeath(worker, cause),
    });
    const worker: Worker = { process, attempts: new Map() };
    this.#workers.add(worker);
    return worker;
  }

  #retire(worker: Worker): void {
    this.#workers.delete(worker);
    worker.process.kill();
  }

  async #hostCall({ process, attempts }: Worker, id: number, call: Call): Promise<Value> {
    const attempt = attempts.get(id);
    if (!attempt) throw new BrineError('this render has moved to another process');
    attempt.isWaiting = true;
    const { waitMs } = this.#options.limits;
    const late = () => new BrineError(`${call.fun} gave no answer in ${waitMs / 1000} s`);
    const make = () => within(waitMs, attempt.job.task.makeHostCall(call, process.channel, id), late);
    const answer = attempt.replay(call, make);
    this.#dispatch();
    return answer.finally(() => (attempt.isWaiting = false));
  }

  #onStallChange(worker: Worker): void {
    const { process, attempts } = worker;
    if (process.isStalled) {
      for (const id of attempts.keys()) if (id !== process.suspect) this.#requeue(worker, id);
      // With its suspect already gone, nobody wants what it is computing.
      if (attempts.size === 0) this.#retire(worker);
    }
    this.#dispatch();
  }

  #onDeath(worker: Worker, cause: string): void {
    if (!this.#workers.delete(worker)) return;
    const { culprit } = worker.process;
    this.#options.log.warn(`a render process died: ${culprit} ${cause}`);
    for (const [id, { job, isWaiting }] of worker.attempts) {
      const isAtFault = id === worker.process.suspect && !isWaiting;
      if (isAtFault || ++job.deaths >= MOST_DEATHS_A_TASK) job.fail(new BrineError(`${culprit} ${cause}`));
      else this.#requeue(worker, id);
    }
    this.#dispatch();
  }

  #requeue({ attempts }: Worker, id: number): void {
    const job = attempts.get(id)?.job;
    attempts.delete(id);
    if (job) this.#enqueue(job, 'first');
  }
}

function isUsable({ process, attempts }: Worker): boolean {
  return process.channel.isOpen && !process.isStalled && attempts.size < MOST_ATTEMPTS_A_PROCESS;
}

function loadOf({ attempts }: Worker): number {
  let load = 0;
  for (const { isWaiting, job } of attempts.values()) {
    if (!isWaiting) load += 1;
    else if (job.task.callsMaster) load += LOAD_OF_A_CALL_ON_THE_MASTER;
  }
  return load;
}
