import { dict } from '@brine/core';
import { anything, flag, mapping, oneOrMore, optional, required, text, type Arguments } from '@brine/functions';
import { callOf } from '../launch/calls';
import { defineRunner } from './context';

const parameters = {
  mods: required(oneOrMore(text), 'The SLS files.'),
  saltenv: optional(text, 'The environment of the state files.'),
  test: optional(flag, 'Predict the changes and make none.'),
  exclude: optional(anything, 'What to leave out, as for state.apply.'),
  pillar: optional(mapping, "Data to merge over the master's own pillar. Minions get only what a step passes on."),
  pillarenv: optional(text, 'The environment of the pillar.'),
};

const refuses = ['pillar_enc', 'orchestration_jid'];

function kwargsOf({ exclude, ...args }: Arguments<typeof parameters>) {
  return dict({ ...args, exclude: exclude ?? undefined });
}

export const stateRunners = [
  defineRunner({
    name: 'state.orchestrate',
    aliases: ['state.orch', 'state.sls'],
    summary: 'Runs SLS files on the master, where the salt states act on minions.',
    parameters,
    refuses,
    run: (args, context) =>
      context.orchestrations.run(callOf('state.sls', [], kwargsOf(args).set('concurrent', true)), context),
  }),
  defineRunner({
    name: 'state.orchestrate_show_sls',
    aliases: ['state.orch_show_sls'],
    summary: 'The declarations of an orchestration, by ID.',
    parameters,
    refuses,
    run: (args, context) => context.orchestrations.run(callOf('state.show_sls', [], kwargsOf(args)), context),
  }),
];
