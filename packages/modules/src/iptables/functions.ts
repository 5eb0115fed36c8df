import { defineHost, defineQuery, integer, optional, otherNamed, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { lineOf } from '../cmd/launch';
import { splitWords } from '../cmd/words';
import { applyNow } from '../file/edit';
import { Answers } from '../host/answers';
import { ruleWords } from './rule';
import { planSave, savedRulesFile } from './save';
import { chain, chainName, family, policy, programOf, table, Table, type Family } from './table';

const rule = required(text, "The rule, as iptables' arguments.");

interface Where {
  readonly table: string;
  readonly family: Family;
}

const tableOf = (where: Where): Table => new Table(where, new Answers());

async function change(where: Where, words: string[], context: HostContext): Promise<true> {
  await tableOf(where).change(words, context);
  return true;
}

async function hasRule(args: Where & { chain: string; rule: string }): Promise<boolean> {
  return (await tableOf(args).check(args.chain, splitWords(args.rule))) === true;
}

export const iptablesFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'iptables.version',
    summary: 'Returns the version of iptables.',
    parameters: { family },
    run: async ({ family }) => (await new Answers().lines(programOf(family), '--version')).join().split(' ')[1] ?? '',
  }),
  defineQuery({
    name: 'iptables.build_rule',
    summary: "Returns the arguments that a state's fields stand for.",
    parameters: { family, others: otherNamed('The fields, as for iptables.append.') },
    refuses: ['full', 'command', 'table', 'chain', 'position'],
    run: ({ others }) => lineOf(ruleWords(others)),
  }),
  defineQuery({
    name: 'iptables.check',
    summary: 'Returns whether a chain has a rule.',
    parameters: { table, chain, rule, family },
    run: hasRule,
  }),
  defineQuery({
    name: 'iptables.check_chain',
    summary: 'Returns whether a chain exists.',
    parameters: { table, chain, family },
    run: async (args) => (await tableOf(args).chains()).has(args.chain),
  }),
  defineQuery({
    name: 'iptables.get_policy',
    summary: "Returns a chain's policy.",
    parameters: { table, chain, family },
    run: async (args) => (await tableOf(args).chains()).get(args.chain)?.policy ?? null,
  }),
  defineHost({
    name: 'iptables.set_policy',
    summary: "Sets a chain's policy.",
    parameters: { table, chain, policy, family },
    run: (args, context) => change(args, ['--policy', args.chain, args.policy], context),
  }),
  defineHost({
    name: 'iptables.new_chain',
    summary: 'Creates a chain.',
    parameters: { table, chain, family },
    run: (args, context) => change(args, ['--new-chain', args.chain], context),
  }),
  defineHost({
    name: 'iptables.delete_chain',
    summary: 'Deletes an empty chain.',
    parameters: { table, chain, family },
    run: (args, context) => change(args, ['--delete-chain', args.chain], context),
  }),
  defineHost({
    name: 'iptables.append',
    summary: 'Adds a rule to the end of a chain. Returns False if the chain has it.',
    parameters: { table, chain, rule, family },
    run: async (args, context) =>
      !(await hasRule(args)) && change(args, ['--append', args.chain, ...splitWords(args.rule)], context),
  }),
  defineHost({
    name: 'iptables.insert',
    summary: 'Adds a rule at a place in a chain. Returns False if the chain has it.',
    parameters: { table, chain, position: required(integer, 'The place, where 1 is the top.'), rule, family },
    run: async (args, context) =>
      !(await hasRule(args)) &&
      change(args, ['--insert', args.chain, String(args.position), ...splitWords(args.rule)], context),
  }),
  defineHost({
    name: 'iptables.delete',
    summary: 'Deletes a rule, given by its place or by its arguments.',
    parameters: {
      table,
      chain,
      position: optional(integer, 'The place.'),
      rule: optional(text, rule.description, ''),
      family,
    },
    run: (args, context) =>
      change(
        args,
        ['--delete', args.chain, ...(args.position ? [String(args.position)] : []), ...splitWords(args.rule)],
        context,
      ),
  }),
  defineHost({
    name: 'iptables.flush',
    summary: 'Deletes all rules of a chain or a table.',
    parameters: { table, chain: optional(chainName, 'The chain. By default, all of them.'), family },
    run: (args, context) => change(args, ['--flush', ...(args.chain ? [args.chain] : [])], context),
  }),
  defineHost({
    name: 'iptables.save',
    summary: 'Saves the rules for the next boot.',
    parameters: { filename: optional(text, "The file. By default, the system's."), family },
    async run({ filename, family }, context) {
      const plan = await planSave(filename ?? savedRulesFile(family, context), family, new Answers(), context);
      return (await applyNow(plan, context)).comment;
    },
  }),
];
