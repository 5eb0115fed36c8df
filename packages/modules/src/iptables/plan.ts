import { dict, type Awaitable } from '@brine/core';
import { either, flag, optional, required, text } from '@brine/functions';
import type { Arguments, Plan, PlanContext, Resource } from '@brine/functions';
import { applyNow } from '../file/edit';
import { unlessInstalled } from '../host/act';
import { Answers } from '../host/answers';
import { onceThere } from '../plans';
import { inSteps, step } from '../steps';
import { planSave, savedRulesFile } from './save';
import { family, table, Table, type Chain } from './table';

export const common = {
  name: required(text, 'A label.'),
  table,
  family,
  save: optional(
    either(flag, text),
    "True to save all rules in the system's file for the next boot, or a file.",
    false,
  ),
};

/** What a state wants of iptables. */
interface Order {
  /** Completes "would", as "set the policy of INPUT to DROP". */
  readonly action: string;
  readonly commands: readonly (readonly string[])[];
  readonly missing?: readonly Resource[];
  readonly creates?: readonly Resource[];
}

type Decider = (chains: ReadonlyMap<string, Chain>, table: Table) => Awaitable<Order | Plan>;

/** Looks at a table, lets `decide` say what is due, and saves the rules if the state asks for that. */
export async function planTable(args: Arguments<typeof common>, context: PlanContext, decide: Decider): Promise<Plan> {
  const { name, family, save } = args;
  const answers = context.observations.of(Answers);
  const table = new Table(args, answers);
  // Salt has every change of these states under this key.
  const changes = dict({ locale: name });
  const absence = unlessInstalled(table.program, { comment: `${table.program} would be set up for ${name}`, changes });
  if (absence) return absence;

  const file = save === true ? savedRulesFile(family, context) : save;
  const order = await decide(await table.chains(), table);
  if ('kind' in order)
    return file ? inSteps([order, await planSave(file, family, answers, context)], order.comment) : order;
  const { action, commands, missing = [], creates = [] } = order;
  const changing = step(
    { comment: `${table.program} would ${action}`, changes, creates },
    `Ran ${table.program} to ${action}`,
    async () => {
      for (const words of commands) await table.change(words, context);
    },
  );
  if (!file) return onceThere(missing, changing);
  const saving = step(
    { comment: `The rules would be saved in ${file}`, changes },
    `The rules were saved in ${file}`,
    async () => applyNow(await planSave(file, family, new Answers(), context), context),
  );
  return inSteps([onceThere(missing, changing), saving], '');
}
