import { existsSync } from 'node:fs';
import { BrineError, describeError, isDict, isList, isTruthy, str, traverse, type Dict, type Value } from '@brine/core';
import { bindArguments, Returned, valueOf, type DirectCaller } from '@brine/functions';
import { notRun, withRemark, type Ending } from './ending';
import { fillSlots, hasSlots } from './slots';
import type { Task } from './task';

/** The state's own arguments that its guard commands run with. */
export const GUARD_OPTIONS = [
  'cwd',
  'root',
  'runas',
  'env',
  'prepend_path',
  'umask',
  'timeout',
  'success_retcodes',
  'shell',
];

/** What asking a guard takes. */
export interface Asker {
  readonly functions: DirectCaller<never>;
  readonly grains: Dict;
}

export function hasGuards({ globals }: Task): boolean {
  return (globals.onlyif ?? globals.unless ?? globals.creates) !== undefined;
}

/** The ending of a state that a guard holds back. As in Salt, each guard is asked whatever the others said. */
export async function askGuards(task: Task, asker: Asker): Promise<Ending | undefined> {
  const { onlyif = [], unless = [], creates } = task.globals;
  const reasons = [
    await askOnlyif(onlyif, task, asker),
    await askUnless(unless, task, asker),
    creates?.every((path) => existsSync(path)) ? `what it creates already exists: ${creates.join(', ')}` : undefined,
  ].filter((reason) => reason !== undefined);
  return reasons.length > 0 ? notRun('guard', reasons.join('; ')) : undefined;
}

/** Lets `check_cmd` replace the result, in either direction. */
export async function checked(ending: Ending, commands: readonly string[], asker: Asker): Promise<Ending> {
  for (const [position, command] of commands.entries()) {
    try {
      if (await exitsWell(command, new Map(), asker)) continue;
      return withRemark({ ...ending, succeeds: false }, `check_cmd ${position + 1} of ${commands.length} failed`);
    } catch (error) {
      return withRemark({ ...ending, succeeds: false }, `check_cmd could not run: ${describeError(error)}`);
    }
  }
  return withRemark({ ...ending, succeeds: true }, 'check_cmd succeeded');
}

async function askOnlyif(conditions: readonly Value[], task: Task, asker: Asker): Promise<string | undefined> {
  for (const condition of conditions) {
    const answer = await holds(condition, task, asker);
    if (answer === undefined) return 'its onlyif command could not run';
    if (!answer) return `its onlyif condition is false: ${describeCondition(condition)}`;
  }
  return undefined;
}

async function askUnless(conditions: readonly Value[], task: Task, asker: Asker): Promise<string | undefined> {
  let couldRun = true;
  for (const condition of conditions) {
    const answer = await holds(condition, task, asker);
    if (answer === false) return undefined;
    couldRun &&= answer !== undefined;
  }
  if (!couldRun) return 'its unless command could not run';
  if (conditions.length === 0) return undefined;
  return `its unless condition is true: ${conditions.map(describeCondition).join(', ')}`;
}

/** Undefined for a command that cannot be started, which in Salt holds the state back and does not fail it. */
async function holds(condition: Value, task: Task, asker: Asker): Promise<boolean | undefined> {
  if (isDict(condition)) return functionHolds(condition, task, asker);
  if (typeof condition !== 'string') return isTruthy(condition);
  try {
    return await exitsWell(condition, commandOptions(task), asker);
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    // The cause may be one of the state's own arguments, and a wrong one must fail it.
    if (!hasSlots(task.args)) bindArguments(task.declaration, [], task.args);
    task.warnings.add(`a guard could not run: ${describeError(error)}`);
    return undefined;
  }
}

/** As in Salt, a function that reports a retcode, such as that of a failed command, is false whatever it returns. */
async function functionHolds(condition: Dict, { warnings }: Task, { functions }: Asker): Promise<boolean> {
  const filled = await fillSlots(condition, functions, warnings);
  const kwargs = new Map([...filled].map(([key, value]) => [str(key), value]));
  const take = (key: string): Value => {
    const value = kwargs.get(key) ?? null;
    kwargs.delete(key);
    return value;
  };
  const [fun, args, path] = [str(take('fun')), take('args') ?? [], take('get_return')];
  const result = await functions.invoke({ fun, args: isList(args) ? args : [args], kwargs });
  if (result instanceof Returned && result.retcode !== 0) return false;
  const answer = valueOf(result);
  return isTruthy(isTruthy(path) ? (traverse(answer, str(path)) ?? null) : answer);
}

function commandOptions({ state, globals }: Task): Map<string, Value> {
  const options = new Map<string, Value>();
  for (const name of GUARD_OPTIONS) {
    const value = state.args.get(name) ?? null;
    if (value !== null && !globals.cmd_opts_exclude?.includes(name)) options.set(name, value);
  }
  return options;
}

async function exitsWell(command: string, options: Map<string, Value>, asker: Asker): Promise<boolean> {
  const shell = asker.grains.get('shell');
  if (shell !== undefined && !options.has('shell')) options.set('shell', shell);
  options.set('python_shell', true).set('ignore_retcode', true);
  return (await asker.functions.call({ fun: 'cmd.retcode', args: [command], kwargs: options })) === 0;
}

function describeCondition(condition: Value): string {
  return str(isDict(condition) ? (condition.get('fun') ?? null) : condition).trim();
}
