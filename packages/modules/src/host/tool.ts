import { isAbsolute } from 'node:path';
import { BrineError, type Dict } from '@brine/core';
import type { Outcome, Resource } from '@brine/functions';
import { Accounts } from './accounts';
import { attempt, describeFailure, missingPrograms, type ActOptions } from './act';
import type { AnyContext } from './context';
import { Memo } from './memo';
import { targetAt } from './paths';
import type { Answer } from './query';

class ToolAnswers extends Memo<Answer> {}

/** A language's package manager, such as pip, as one user runs it in one folder. */
export class Tool {
  constructor(
    readonly command: readonly [program: string, ...args: string[]],
    readonly options: Pick<ActOptions, 'runas' | 'cwd' | 'env'>,
    readonly context: AnyContext,
  ) {}

  /** What has to exist before it can run. */
  async missing(): Promise<Resource[]> {
    const { runas, cwd } = this.options;
    const [program] = this.command;
    const accounts = Accounts.of(this.context);
    const missing: Resource[] = [];
    if (runas && !(await accounts.user(runas))) missing.push({ kind: 'user', name: runas });
    if (cwd && !targetAt(cwd)?.isDirectory()) missing.push({ kind: 'directory', name: cwd });
    const absent = missingPrograms(program);
    const mayBeTheUsers = absent.length > 0 && runas && missing.length === 0 && !isAbsolute(program);
    if (mayBeTheUsers && (await this.#remembered(['/bin/sh', '-c', 'command -v "$0"', program])).status === 0)
      return [];
    return [...missing, ...absent];
  }

  run(args: readonly string[]): Promise<Answer> {
    const [program, ...leading] = this.command;
    return attempt(program, [...leading, ...args], this.context, this.options);
  }

  /** As `run`, for a question: a run asks it once, until the host may have changed. */
  ask(args: readonly string[]): Promise<Answer> {
    return this.#remembered([...this.command, ...args]);
  }

  /** The output, unless the answer is a failure. */
  outputOf(answer: Answer): string {
    if (answer.status !== 0) throw new BrineError(describeFailure(this.command.join(' '), answer));
    return answer.stdout;
  }

  /** What to report of a run that made these changes, and after which the packages of `failed` are still wrong. */
  outcomeOf(answer: Answer, changes: Dict, failed: readonly string[], done: string): Outcome {
    const name = this.command.join(' ');
    if (answer.status !== 0) return { result: false, comment: describeFailure(name, answer), changes };
    if (failed.length === 0) return { result: true, comment: done, changes };
    return { result: false, comment: `${name} succeeded, but these are not as asked: ${failed.join(', ')}`, changes };
  }

  #remembered([program = '', ...args]: readonly string[]): Promise<Answer> {
    const ask = (): Promise<Answer> => attempt(program, args, this.context, this.options);
    return this.context.observations?.of(ToolAnswers).once([program, args, this.options], ask) ?? ask();
  }
}

/** A package's name or address, which its manager must not take for an option. */
export function checkOperand(operand: string): string {
  if (/^\s*(-|$)|[\r\n]/.test(operand)) throw new BrineError(`'${operand}' cannot name a package`);
  return operand.trim();
}

/** Options as arguments: True gives the option alone, text gives `--option=text`, and a list one of those an item. */
export function optionWords(options: Record<string, boolean | string | readonly string[] | undefined>): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    if (value === true) return [`--${name}`];
    return [value === false ? [] : (value ?? [])].flat().flatMap((item) => (item === '' ? [] : [`--${name}=${item}`]));
  });
}
