import { readdirSync } from 'node:fs';
import { BrineError } from '@brine/core';
import { describeFailure } from './act';
import { targetAt } from './paths';
import { query, type Answer } from './query';

/** The names in a folder. One that is missing has none. */
export function namesIn(folder: string): string[] {
  return targetAt(folder)?.isDirectory() ? readdirSync(folder) : [];
}

/** What programs have answered. As an observer, it lets any number of states share one process. */
export class Answers {
  readonly #kept = new Map<string, Promise<Answer>>();

  of(program: string, ...args: string[]): Promise<Answer> {
    const question = [program, ...args].join('\0');
    const answer = this.#kept.get(question) ?? query(program, args);
    this.#kept.set(question, answer);
    return answer;
  }

  /** The lines that a program prints, but for empty ones. Any exit status but 0 is an error. */
  async lines(program: string, ...args: string[]): Promise<string[]> {
    const answer = await this.of(program, ...args);
    if (answer.status !== 0) throw new BrineError(describeFailure(program, answer));
    return answer.stdout.split('\n').filter((line) => line !== '');
  }
}
