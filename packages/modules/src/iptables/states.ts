import { BrineError, dict } from '@brine/core';
import { alreadyRight, cannot, defineState, integer, optional, otherNamed } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Plan, PlanContext } from '@brine/functions';
import { lineOf } from '../cmd/launch';
import { step } from '../steps';
import { common, planTable } from './plan';
import { ruleWords } from './rule';
import { chain, chainName, policy } from './table';

const ruleParameters = {
  ...common,
  chain,
  position: optional(integer, 'Where iptables.insert puts it. 1 is the top, and -1 is before the last rule.'),
  others: otherNamed(
    "The rule, as iptables' options without their hyphens. A value that starts with ! or not is negated.",
  ),
};

function planAdding(
  args: Arguments<typeof ruleParameters>,
  position: number | undefined,
  context: PlanContext,
): Promise<Plan> {
  const { chain } = args;
  const rule = ruleWords(args.others);
  return planTable(args, context, async (chains, table) => {
    const count = chains.get(chain)?.ruleCount;
    const found = await table.check(chain, rule);
    if (found === true) return alreadyRight(`${chain} already has the rule ${lineOf(rule)}`);
    const place =
      position === undefined ? undefined : position < 0 ? Math.max((count ?? 0) + position + 1, 1) : position;
    return {
      action: `add to ${chain} the rule ${lineOf(rule)}`,
      commands: [place === undefined ? ['--append', chain, ...rule] : ['--insert', chain, String(place), ...rule]],
      missing: [...(count === undefined ? [table.resourceOf(chain)] : []), ...(found === false ? [] : [found])],
    };
  });
}

/** Emptying a chain that cannot then be deleted would open a hole. In a dry run, the jumps may be about to go. */
function planRefusedDeletion(chain: string, action: string): Plan {
  const comment = `iptables would ${action}, if by then no rule jumps to it`;
  return step({ comment, changes: dict({ locale: chain }), expected: null }, '', () => {
    throw new BrineError(`The chain ${chain} is left as it is, since a rule jumps to it`);
  });
}

const REFUSED = ['rules'];

export const iptablesStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'iptables.append',
    summary: 'Adds a rule to the end of a chain, unless the chain has it.',
    parameters: ruleParameters,
    refuses: REFUSED,
    plan: (args, context) => planAdding(args, undefined, context),
  }),
  defineState({
    name: 'iptables.insert',
    summary: 'Adds a rule at a place in a chain, unless the chain has it.',
    parameters: ruleParameters,
    refuses: REFUSED,
    plan: (args, context) =>
      args.position
        ? planAdding(args, args.position, context)
        : cannot('iptables.insert needs a position other than 0'),
  }),
  defineState({
    name: 'iptables.delete',
    summary: 'Deletes a rule from a chain, wherever it stands.',
    parameters: ruleParameters,
    refuses: REFUSED,
    plan(args, context) {
      const { chain } = args;
      const rule = ruleWords(args.others);
      if (rule.length === 0)
        throw new BrineError('name the rule, since a position alone would delete another at every run');
      return planTable(args, context, async (_, table) =>
        (await table.check(chain, rule)) === true
          ? { action: `delete from ${chain} the rule ${lineOf(rule)}`, commands: [['--delete', chain, ...rule]] }
          : alreadyRight(`${chain} does not have the rule ${lineOf(rule)}`),
      );
    },
  }),
  defineState({
    name: 'iptables.chain_present',
    summary: 'Keeps a chain in existence.',
    parameters: { ...common, name: chain },
    plan: (args, context) =>
      planTable(args, context, (chains, table) => {
        const { name } = args;
        if (chains.has(name)) return alreadyRight(`The chain ${name} already exists`);
        return {
          action: `create the chain ${name}`,
          commands: [['--new-chain', name]],
          creates: [table.resourceOf(name)],
        };
      }),
  }),
  defineState({
    name: 'iptables.chain_absent',
    summary: 'Deletes a chain with its rules.',
    parameters: { ...common, name: chain },
    plan: (args, context) =>
      planTable(args, context, async (chains, table) => {
        const { name } = args;
        const found = chains.get(name);
        if (!found) return alreadyRight(`The chain ${name} is already absent`);
        if (found.policy) return cannot(`${name} is one of the kernel's own chains`);
        const action = `delete the chain ${name}`;
        if (await table.isReferredTo(name)) return planRefusedDeletion(name, action);
        return {
          action,
          commands: [
            ['--flush', name],
            ['--delete-chain', name],
          ],
        };
      }),
  }),
  defineState({
    name: 'iptables.set_policy',
    summary: "Sets the policy of one of the kernel's own chains.",
    parameters: { ...common, chain, policy },
    plan: (args, context) =>
      planTable(args, context, (chains) => {
        const { chain, policy } = args;
        const present = chains.get(chain)?.policy;
        if (present === undefined)
          return cannot(`${chain} is none of the kernel's own chains in the ${args.table} table`);
        if (present === policy) return alreadyRight(`The policy of ${chain} is already ${policy}`);
        return { action: `set the policy of ${chain} to ${policy}`, commands: [['--policy', chain, policy]] };
      }),
  }),
  defineState({
    name: 'iptables.flush',
    summary: 'Deletes all rules of a chain or a table.',
    parameters: { ...common, chain: optional(chainName, 'The chain. By default, all of them.') },
    plan: (args, context) =>
      planTable(args, context, (chains) => {
        const named = args.chain === undefined ? [] : [args.chain];
        const what = args.chain ?? `the ${args.table} table`;
        const hasRules = [...chains].some(([name, { ruleCount }]) => ruleCount > 0 && name === (args.chain ?? name));
        return hasRules
          ? { action: `flush ${what}`, commands: [['--flush', ...named]] }
          : alreadyRight(`There are no rules in ${what}`);
      }),
  }),
];
