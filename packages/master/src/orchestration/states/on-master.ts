import { BrineError, dict, isDict, str, type Call, type Dict, type FunctionReturn } from '@brine/core';
import { alreadyRight, anything, defineHost, defineState, oneOrMore, optional } from '@brine/functions';
import { oneOf, Registry, required, rest, text } from '@brine/functions';
import { runnerFunctions } from '../../runners';
import { stateRunners } from '../../runners/state';
import { wheelFunctions } from '../../wheel/key';
import { callParameters, runnerCallParameters, writtenCall } from '../../launch/calls';
import type { MasterClient } from '../master-client';
import { seconds } from './fleet-step';

const KINDS = {
  runner: { title: 'Runner', functions: runnerFunctions },
  wheel: { title: 'Wheel', functions: wheelFunctions },
};

function hasSucceeded({ value, retcode }: FunctionReturn): boolean {
  return retcode === 0 && !(isDict(value) && value.has('Error'));
}

/** `salt.runner` or `salt.wheel`. */
export function saltCallOnMaster(kind: keyof typeof KINDS, master: MasterClient) {
  const { title, functions } = KINDS[kind];
  return defineState({
    name: `salt.${kind}`,
    summary: `Calls a ${kind} function on the master, as a step of an orchestration.`,
    alwaysActs: true,
    parameters: { ...callParameters, saltenv: optional(text, 'Passed on to it.') },
    plan({ saltenv, others, ...args }) {
      const call = writtenCall({ ...args, others: new Map([...others, ...dict({ saltenv })]) });
      // An unknown function fails here, and so in a dry run too.
      new Registry(functions).get(args.name);
      const subject = `${title} function '${args.name}'`;
      return {
        kind: 'change',
        comment: `${subject} would be executed.`,
        changes: dict({ return: null }),
        expected: null,
        hasUnknownEffects: true,
        async apply() {
          const { jid, result } = await master.call(kind, call);
          const comment = `${subject} ${hasSucceeded(result) ? 'executed' : 'failed'}.`;
          return { result: hasSucceeded(result), comment, changes: dict({ return: result.value }), jid };
        },
      };
    },
  });
}

export function saltWaitForEvent(master: MasterClient) {
  return defineState({
    name: 'salt.wait_for_event',
    summary: 'Waits for an event from each of some minions, as a step of an orchestration.',
    alwaysActs: true,
    parameters: {
      name: required(text, 'A glob on the tag.'),
      id_list: required(oneOrMore(text), 'The ids to wait for.'),
      event_id: optional(text, "The key of the event's data that holds the id.", 'id'),
      timeout: optional(seconds, 'How many seconds to wait.', 300),
      node: optional(oneOf('master'), 'Whose events to listen to.', 'master'),
    },
    plan({ name: tagGlob, id_list: ids, event_id: key, timeout: timeoutSeconds }) {
      if (ids.length === 0) return alreadyRight('There is no id to wait for.');
      return {
        kind: 'change',
        comment: `Orchestration would wait for event '${tagGlob}'`,
        changes: dict({ minions_seen: null }),
        expected: null,
        async apply() {
          const seen = new Set(await master.awaitEvents({ tagGlob, key, ids, timeoutSeconds }));
          const unseen = ids.filter((id) => !seen.has(id));
          const comment =
            unseen.length === 0 ? 'All events seen.' : `Timeout value reached. No event came for ${unseen.join(', ')}.`;
          return {
            result: unseen.length === 0,
            comment,
            changes: dict({ minions_seen: seen.size > 0 ? [...seen] : undefined }),
          };
        },
      };
    },
  });
}

/** What an orchestration's templates can call beyond what a minion's can. */
export function masterFunctions(master: MasterClient) {
  const perform = async (kind: keyof typeof KINDS, call: Call): Promise<Dict> => {
    const { jid, result } = await master.call(kind, call);
    if (result.isError) throw new BrineError(str(result.value).replace(/^ERROR: /, ''));
    return dict({ fun: `${kind}.${call.fun}`, jid, return: result.value, success: hasSucceeded(result) });
  };
  const { name, others } = callParameters;
  return [
    defineHost({
      name: 'saltutil.runner',
      summary: 'Calls a runner. An orchestration can, and a pillar template if the runner only asks.',
      parameters: runnerCallParameters,
      async run({ others, ...args }, { opts }) {
        // As with a state run, an orchestration that a dry run's template starts is dry too.
        const isDry = opts.get('test') === true && new Registry(stateRunners).find(args.name) !== undefined;
        const job = await perform(
          'runner',
          writtenCall({ ...args, others: isDry ? new Map(others).set('test', true) : others }),
        );
        return args.full_return ? job : (job.get('return') ?? null);
      },
    }),
    defineHost({
      name: 'saltutil.wheel',
      summary: 'Calls a wheel function, and gives its job, with its value under return. Only an orchestration can.',
      parameters: { name, arg: rest(anything, 'Its positional arguments.'), others },
      run: (args) => perform('wheel', writtenCall({ ...args, kwarg: undefined })),
    }),
  ];
}
