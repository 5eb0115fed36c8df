import { arrivesWithin, dict } from '@brine/core';
import { either, listOf, number, oneOf, optional, text, type Arguments } from '@brine/functions';
import { impliedTargetType, parseTarget, TARGET_TYPES } from '@brine/target';
import { fromMaster } from '@brine/transport';
import { defineQueryRunner, type RunnerContext } from './context';

const parameters = {
  tgt: optional(either(text, listOf(text)), 'The minions to ask about.', '*'),
  tgt_type: optional(oneOf(...TARGET_TYPES), "The target's type."),
  timeout: optional(number, 'How many seconds a connected minion has to answer. The default is the setting.'),
};

/** A link can look connected for a while after it has died, so each connected minion is asked. */
async function rollCall({ tgt, tgt_type, timeout }: Arguments<typeof parameters>, { roster, settings }: RunnerContext) {
  const type = tgt_type ?? (typeof tgt === 'string' ? impliedTargetType(tgt) : 'list');
  const { minions } = roster.select(parseTarget(tgt, { type, nodegroups: settings.nodegroups }));
  const answers = await Promise.all(
    minions.map(async (id) => {
      const probe = roster.daemonOf(id)?.channel.request(fromMaster.probe, null);
      return probe !== undefined && arrivesWithin((timeout ?? settings.timeout) * 1000, probe);
    }),
  );
  return { up: minions.filter((_, index) => answers[index]), down: minions.filter((_, index) => !answers[index]) };
}

export const manageRunners = [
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
