import { BRINE_VERSION, dict, str, type Dict } from '@brine/core';
import { either, listOf, number, oneOf, optional, text, type Arguments } from '@brine/functions';
import { compareVersions } from '@brine/render';
import { parseTarget, TARGET_TYPES, typeOfTarget } from '@brine/target';
import { probe } from '../cluster/questions';
import { defineQueryRunner, type RunnerContext } from './context';

const parameters = {
  tgt: optional(either(text, listOf(text)), 'The minions to ask about.', '*'),
  tgt_type: optional(oneOf(...TARGET_TYPES), "The target's type."),
  timeout: optional(number, 'How many seconds a connected minion has to answer. The default is the setting.'),
};

async function rollCall({ tgt, tgt_type, timeout }: Arguments<typeof parameters>, context: RunnerContext) {
  const { roster, settings } = context;
  const type = tgt_type ?? typeOfTarget(tgt);
  const { minions } = roster.select(parseTarget(tgt, { type, nodegroups: settings.nodegroups }));
  const answered = await probe(context, minions, (timeout ?? settings.timeout) * 1000);
  return { up: minions.filter((id) => answered.has(id)), down: minions.filter((id) => !answered.has(id)) };
}

function describeVersion(version: string): string {
  const order = compareVersions(version, BRINE_VERSION);
  if (order === 0) return 'Up to date';
  return order < 0 ? 'Minion requires update' : 'Minion newer than master';
}

export const manageRunners = [
  defineQueryRunner({
    name: 'manage.versions',
    summary: "The accepted minions, grouped by how their release of Brine compares with the master's.",
    parameters,
    async run(args, context) {
      const { up, down } = await rollCall(args, context);
      const groups = new Map<string, Dict>();
      const add = (label: string, id: string, version: string | false) =>
        groups.set(label, (groups.get(label) ?? dict()).set(id, version));
      for (const id of up) {
        const version = str(context.roster.targeted(id)?.grains?.get('brineversion') ?? '');
        add(describeVersion(version), id, version);
      }
      for (const id of down) add('Minion offline', id, false);
      return new Map([...dict({ Master: BRINE_VERSION }), ...groups]);
    },
  }),
  defineQueryRunner({
    name: 'manage.status',
    summary: 'Which accepted minions answer, and which do not.',
    parameters,
    run: async (args, context) => dict(await rollCall(args, context)),
  }),
  defineQueryRunner({
    name: 'manage.up',
    summary: 'The accepted minions that answer.',
    parameters,
    run: async (args, context) => (await rollCall(args, context)).up,
  }),
  defineQueryRunner({
    name: 'manage.down',
    summary: 'The accepted minions that do not answer.',
    parameters,
    refuses: ['removekeys'],
    run: async (args, context) => (await rollCall(args, context)).down,
  }),
];
