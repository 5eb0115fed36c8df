import { dict } from '@brine/core';
import {
  anything,
  cannot,
  defineState,
  either,
  flag,
  listOf,
  mapping,
  optional,
  required,
  text,
} from '@brine/functions';
import type { Outcome } from '@brine/functions';
import { callOf, withNamedWords } from '../../launch/calls';
import type { MasterClient, StepReturns } from '../master-client';
import { FLEET_REFUSED, fleetParameters, jobFor, judge, naming, type FleetArguments } from './fleet-step';

/** `unsettled` holds the minions that the steps of a dry run would have changed so far. */
export function saltFunction(master: MasterClient, unsettled: Set<string>) {
  return defineState({
    name: 'salt.function',
    summary: 'Calls a function on minions, as a step of an orchestration. A return of False is a failure.',
    alwaysActs: true,
    parameters: {
      name: required(text, 'The function.'),
      ...fleetParameters,
      arg: optional(either(listOf(anything), text), 'Its positional arguments. Text is split at its spaces.', []),
      kwarg: optional(mapping, 'Its named arguments.'),
      expect_minions: optional(flag, 'Whether a minion that is away counts as failed.', false),
    },
    refuses: [...FLEET_REFUSED, 'fail_function'],
    plan(args, context) {
      const { name: fun, arg, kwarg = dict() } = args;
      const words = typeof arg === 'string' ? arg.split(/\s+/).filter(Boolean) : arg;
      const call = withNamedWords(callOf(fun, words, kwarg));
      const { batch, ...job } = jobFor(call, args, context);
      const comment = `Function ${fun} would be executed on target ${job.target.expression}`;
      const unknown = { kind: 'change', comment, expected: null, hasUnknownEffects: true } as const;
      return {
        ...unknown,
        changes: dict({ ret: dict() }),
        apply: async () =>
          outcomeOf(fun, await master.runJob({ ...job, batch: { ...batch, failsOnFalse: true } }), args),
        async predict() {
          const minions = await master.match(job.target);
          if (minions.length === 0) return cannot('No minions matched the target.');
          for (const minion of minions) unsettled.add(minion);
          return { ...unknown, changes: dict({ ret: new Map(minions.map((minion) => [minion, null])) }) };
        },
      };
    },
  });
}

function outcomeOf(fun: string, returns: StepReturns, args: FleetArguments): Outcome {
  const { succeeded, values, counted, absences } = judge(returns, args, (value) => value !== false);
  const { jid, endings } = returns;
  if (values.size === 0) {
    const comment = [endings.size === 0 ? 'No minions matched the target.' : 'No minions responded', ...absences];
    return { result: false, comment: comment.join('\n'), changes: dict(), jid };
  }
  const summary = [
    ...(succeeded ? ['Function ran successfully.'] : naming(`Running function ${fun} failed on minions:`, counted)),
    ...naming(
      `Function ${fun} ran on`,
      [...values.keys()].filter((minion) => endings.get(minion)?.outcome === 'returned'),
    ),
  ];
  return {
    result: succeeded,
    comment: [summary.join(' '), ...absences].join('\n'),
    changes: dict({ ret: new Map(values) }),
    jid,
  };
}
