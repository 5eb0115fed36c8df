import { BrineError } from '@brine/core';
import { describeFailure } from './act';
import { Memo } from './memo';
import { query, type Answer } from './query';

/** What programs have answered. As an observer, it lets any number of states share one process. */
export class Answers {
  readonly #kept = new Memo<Answer>();

  of(program: string, ...args: string[]): Promise<Answer> {
    return this.#kept.once([program, args], () => query(program, args));
  }

  /** The lines that a program prints, but for empty ones. Any exit status but 0 is an error. */
  async lines(program: string, ...args: string[]): Promise<string[]> {
    const answer = await this.of(program, ...args);
    if (answer.status !== 0) throw new BrineError(describeFailure(program, answer));
    return answer.stdout.split('\n').filter((line) => line !== '');
  }
}
