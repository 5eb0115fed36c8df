import { BrineError, type Awaitable } from '@brine/core';

/** Holds a render to its computing time. It stands still while the render waits for an answer. */
export class Clock {
  private deadline: number;
  private pausedAt: number | undefined;

  constructor(private readonly seconds: number) {
    this.deadline = process.uptime() + seconds;
  }

  check(): void {
    if (process.uptime() < this.deadline) return;
    throw new BrineError(`the template passed its limit of ${this.seconds} seconds of computing; is a loop endless?`);
  }

  /** Every answer from outside the language comes through here. */
  waitFor<T>(answer: Awaitable<T>): Awaitable<T> {
    if (!(answer instanceof Promise)) return answer;
    this.pausedAt ??= process.uptime();
    return answer.finally(() => {
      if (this.pausedAt !== undefined) this.deadline += process.uptime() - this.pausedAt;
      this.pausedAt = undefined;
    });
  }
}
