import { describeError, type Logger } from '@brine/core';
import type { Diary, JobRecord } from './diary';
import { GRACE_MS, nextRun, resumedRun } from './next-run';
import type { ScheduledJob } from './scheduled-job';

/** Timers do not follow the clock when it is set, so it is looked at this often. */
const LONGEST_SLEEP_MS = 10_000;
const SMALLEST_CLOCK_STEP_MS = 1000;

export interface SchedulerParts {
  /** Resolves when the run has ended. */
  readonly run: (job: ScheduledJob) => Promise<unknown>;
  /** Called before jobs are run, so that one that has just been removed is not. */
  readonly refresh?: () => void;
  readonly diary: Pick<Diary, 'read' | 'write'>;
  readonly log: Logger;
}

interface Tracked {
  readonly job: ScheduledJob;
  readonly record: JobRecord;
}

/** Runs each job when it is due, for a minion or for the master. */
export class Scheduler {
  readonly #parts: SchedulerParts;
  /** What the daemon before this one knew. */
  readonly #inherited = new Map<string, JobRecord>();
  readonly #running = new Map<string, number>();
  #tracked = new Map<string, Tracked>();
  #clockOffset = clockOffset();
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
    try {
      for (const record of parts.diary.read()) this.#inherited.set(record.name, record);
    } catch (error) {
      parts.log.warn(`the schedule starts afresh: ${describeError(error)}`);
    }
  }

  /** Replaces the jobs. One whose timing is as before keeps its next run. */
  set(jobs: readonly ScheduledJob[]): void {
    if (this.#isStopped) return;
    this.#followClock();
    const before = this.#tracked;
    const enabled = jobs.filter(({ isEnabled }) => isEnabled);
    this.#tracked = new Map(enabled.map((job) => [job.name, { job, record: this.#recordFor(job) }]));
    const starting = [...this.#tracked.values()].filter(({ job }) => job.runsOnStart && !before.has(job.name));
    for (const { job, record } of starting) record.next = nextRun(job, Date.now(), record.lastSlot);
    this.#begin(starting);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #recordFor(job: ScheduledJob): JobRecord {
    const { name, timingText } = job;
    const [live, inherited] = [this.#tracked.get(name)?.record, this.#inherited.get(name)];
    this.#inherited.delete(name);
    if (live?.timingText === timingText) return live;
    if (inherited?.timingText === timingText) return { ...inherited, next: resumedRun(job, Date.now(), inherited) };
    const next = nextRun(job, Date.now());
    if (job.timing && !next) this.#parts.log.info(`the time of the scheduled job '${name}' has passed`);
    return { name, timingText, next, lastRun: (live ?? inherited)?.lastRun };
  }

  #tick(): void {
    this.#parts.refresh?.();
    const hasClockMoved = this.#followClock();
    const now = Date.now();
    const due = [...this.#tracked.values()].filter(({ record }) => record.next && record.next.due <= now);
    if (due.length > 0 || hasClockMoved) this.#begin(due.filter((each) => this.#advance(each, now)));
    else this.#sleep();
  }

  /** Plans the run after the one that is due, and says whether that one is still wanted. */
  #advance({ job, record }: Tracked, now: number): boolean {
    const { slot, due } = record.next ?? { slot: now, due: now };
    record.lastSlot = slot;
    record.next = nextRun(job, now, slot);
    if (job.timing?.kind === 'interval' || now - due <= GRACE_MS) return true;
    this.#parts.log.warn(`the scheduled job '${job.name}' missed its run of ${new Date(due).toISOString()}`);
    return false;
  }

  #begin(due: readonly Tracked[]): void {
    const now = Date.now();
    const allowed = due.filter(({ job }) => this.#mayRun(job, now));
    for (const { record } of allowed) record.lastRun = now;
    try {
      this.#parts.diary.write([...this.#tracked.values()].map(({ record }) => record));
    } catch (error) {
      this.#parts.log.warn(`cannot note when the scheduled jobs are due: ${describeError(error)}`);
    }
    for (const { job } of allowed) void this.#run(job);
    this.#sleep();
  }

  #mayRun({ name, windows, mostRunning }: ScheduledJob, now: number): boolean {
    const isFull = (this.#running.get(name) ?? 0) >= mostRunning;
    if (isFull) this.#parts.log.info(`the scheduled job '${name}' is left out: it has reached maxrunning`);
    return !isFull && windows.every((isOpenAt) => isOpenAt(now));
  }

  async #run(job: ScheduledJob): Promise<void> {
    this.#count(job.name, 1);
    try {
      await this.#parts.run(job);
    } catch (error) {
      this.#parts.log.error(`the scheduled job '${job.name}' failed: ${describeError(error)}`);
    }
    this.#count(job.name, -1);
  }

  #count(name: string, change: number): void {
    const count = (this.#running.get(name) ?? 0) + change;
    if (count > 0) this.#running.set(name, count);
    else this.#running.delete(name);
  }

  /** An interval is time that passes, whatever the clock says. A calendar follows the clock. */
  #followClock(): boolean {
    const step = Math.round(clockOffset() - this.#clockOffset);
    this.#clockOffset += step;
    if (Math.abs(step) < SMALLEST_CLOCK_STEP_MS) return false;
    for (const { job, record } of this.#tracked.values()) {
      const { next } = record;
      if (job.timing?.kind !== 'interval') record.next = step < 0 ? resumedRun(job, Date.now(), record) : next;
      else if (next) record.next = { slot: next.slot + step, due: next.due + step };
    }
    return true;
  }

  #sleep(): void {
    clearTimeout(this.#timer);
    if (this.#isStopped || this.#tracked.size === 0) return;
    let wait = LONGEST_SLEEP_MS;
    for (const { record } of this.#tracked.values()) wait = Math.min(wait, (record.next?.due ?? Infinity) - Date.now());
    this.#timer = setTimeout(() => this.#tick(), Math.max(wait, 0));
  }
}

function clockOffset(): number {
  return Date.now() - performance.now();
}
