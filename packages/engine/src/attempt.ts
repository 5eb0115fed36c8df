import {
  andThen,
  BrineError,
  describeError,
  type Awaitable,
  type Dict,
  type FunctionCaller,
  type Logger,
} from '@brine/core';
import { cannot, type ChangePlan, type NeedsPlan, type Plan, type PlanContext } from '@brine/functions';
import { Outlook } from './altered-paths';
import { unchanged, type Ending } from './ending';
import { askGuards, hasGuards, type Asker } from './guards';
import { fillSlots, hasSlots } from './slots';
import type { Surroundings } from './surroundings';
import type { Task } from './task';

/** Which plan is wanted: the state's own, its reaction if its own changes nothing (`watch`), or its reaction alone. */
export type Occasion = 'plain' | 'watch' | 'listen';

/** What becomes of a plan that would change the host. Only the real run's ever calls `apply`. */
export interface Mode {
  settle(plan: ChangePlan | NeedsPlan, functions: FunctionCaller): Awaitable<Ending>;
  /** Takes over a plan that went by paths which earlier states are yet to alter. */
  doubt?(plan: Plan, misread: readonly string[]): Ending;
  /** Brings in `check_cmd`. */
  check(ending: Ending, commands: readonly string[], asker: Asker): Awaitable<Ending>;
}

/** Asks the guards, plans afresh, and leaves the plan to `mode`. Whatever is thrown fails only this state. */
export async function attempt(task: Task, occasion: Occasion, mode: Mode, around: Surroundings): Promise<Ending> {
  const { check_cmd: checks = [] } = task.globals;
  const { observations, host } = around;
  const functions = around.functionsFor(task);
  const asker = { functions, grains: host.grains };
  const planAndSettle = async (): Promise<Ending> => {
    const args = hasSlots(task.args) ? await fillSlots(task.args, functions, task.warnings) : task.args;
    // A guard or a slot may have changed the host, and a retry is waiting for something else to.
    if (hasGuards(task) || args !== task.args || task.retry) observations.forget();
    const outlook = new Outlook(around.paths);
    let plan: Plan;
    try {
      plan = await choosePlan(task, occasion, args, around.planContext(task, functions, outlook));
    } catch (error) {
      if (outlook.misread.length === 0 || !(error instanceof BrineError)) throw error;
      plan = cannot(error.message);
    }
    const doubted = outlook.misread.length > 0 ? mode.doubt?.(plan, outlook.misread) : undefined;
    const ending =
      doubted ??
      (plan.kind === 'right' || plan.kind === 'cannot'
        ? { isWaiting: plan.kind === 'right' && plan.isWaiting, ...unchanged(plan.kind === 'right', plan.comment) }
        : await mode.settle(plan, functions));
    return args === task.args ? ending : { ...ending, name: args.get('name') };
  };
  try {
    const held = hasGuards(task) ? await askGuards(task, asker) : undefined;
    const ending = held ?? (await planAndSettle());
    const verdict = checks.length > 0 ? await mode.check(ending, checks, asker) : ending;
    if (held || checks.length > 0) observations.forget();
    return verdict;
  } catch (error) {
    return failureOf(error, host.log);
  }
}

export function failureOf(error: unknown, log: Logger): Ending {
  if (error instanceof BrineError) return unchanged(false, describeError(error));
  if (error instanceof Error && error.stack !== undefined) log.debug(error.stack);
  return unchanged(false, `An unexpected error ended this state: ${describeError(error)}`);
}

function choosePlan(
  { declaration, state, warnings }: Task,
  occasion: Occasion,
  args: Dict,
  context: PlanContext,
): Awaitable<Plan> {
  const { plan, react } = declaration;
  if (occasion === 'listen') {
    if (!react) throw new BrineError(`${state.module}.${state.fun} has no reaction to a change, so it cannot listen`);
    return react(args, context);
  }
  if (occasion === 'plain' || !react) return plan(args, context);
  return andThen(plan(args, context), (own) => {
    // As in Salt, the reaction's result replaces even a failure, which must then not go unseen.
    if (own.kind === 'cannot') warnings.add(`the state failed before it reacted to its watch: ${own.comment}`);
    return own.kind === 'right' || own.kind === 'cannot' ? react(args, context) : own;
  });
}
