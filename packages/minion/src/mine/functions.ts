import { BrineError, describeError, repr, str, within, type Dict, type Value } from '@brine/core';
import { anything, flag, optional, otherNamed, required, rest, Returned, text } from '@brine/functions';
import type { MineEdit } from '@brine/target';
import { completeContext, defineMinionFunction, defineMinionQuery, type MinionContext } from '../context';
import { configuredMine, definitionsType, mineFunctionOf, withOwnArguments, type MineFunction } from './definitions';

/** One function that hangs must not keep the others' values from the mine for ever. */
const PATIENCE_SECONDS = 120;

async function valueOf({ call }: MineFunction, context: MinionContext): Promise<Value> {
  if (call.fun === 'mine.update') throw new BrineError('it would call itself');
  const lateness = new AbortController();
  const late = (): Error => {
    lateness.abort(new BrineError(`it gave no value in ${PATIENCE_SECONDS} s`));
    return new BrineError(describeError(lateness.signal.reason));
  };
  // As in Salt, a command gets no shell unless it asks for one.
  const own = completeContext({
    ...context,
    origin: 'template',
    signal: AbortSignal.any([context.signal, lateness.signal]),
  });
  const result = await within(
    PATIENCE_SECONDS * 1000,
    Promise.resolve(own.toolbox.functions.get(call.fun).invoke(call, own)),
    late,
  );
  if (!(result instanceof Returned)) return result;
  if (result.retcode === 0) return result.value;
  throw new BrineError(`it ended with code ${result.retcode}: ${str(result.value)}`);
}

/** Publishes what can be had, and then fails with what could not. */
async function publish(
  functions: MineFunction[],
  remove: MineEdit['remove'],
  context: MinionContext,
  faults: string[] = [],
): Promise<true> {
  const put: MineEdit['put'] = [];
  for (const each of functions) {
    const value = await valueOf(each, context).catch((error: unknown) => {
      faults.push(`the mine function ${repr(each.name)} failed, and keeps its last value: ${describeError(error)}`);
      return undefined;
    });
    context.signal.throwIfAborted();
    put.push({ name: each.name, value, audience: each.audience });
  }
  try {
    faults.push(...(await context.minion.upstream.mine.edit({ put, remove }, context.signal)));
  } catch (error) {
    faults.push(`cannot update the mine: ${describeError(error)}`);
  }
  for (const fault of faults) context.log.error(fault);
  if (faults.length > 0) throw new BrineError(faults.join('\n'));
  return true;
}

function functionsIn(definitions: Dict): MineFunction[] {
  return [...definitions].map(([name, written]) => mineFunctionOf(str(name), written));
}

/** A definition as `mine.valid` shows it. */
function describe({ name, call: { fun, args, kwargs } }: MineFunction, written: Value): Value {
  return fun === name ? written : new Map([[fun, [...args, ...[...kwargs].map((entry) => new Map([entry]))]]]);
}

export const mineFunctions = [
  defineMinionFunction({
    name: 'mine.update',
    summary: 'Runs the mine functions and publishes their values. One that fails keeps its last value.',
    parameters: {
      clear: optional(flag, 'Whether to withdraw all other names.', false),
      mine_functions: optional(definitionsType, 'Functions to run in place of those in the config and the pillar.'),
    },
    run({ clear, mine_functions: given }, context) {
      const { definitions, faults } = given?.size ? { definitions: given, faults: [] } : configuredMine(context);
      if (definitions.size === 0 && faults.length === 0 && !clear) return null;
      return publish(functionsIn(definitions), clear && faults.length === 0 ? 'others' : [], context, faults);
    },
  }),
  defineMinionFunction({
    name: 'mine.send',
    summary: 'Runs one function and publishes its value.',
    parameters: {
      name: required(text, 'The name to publish under, which is also the function unless `mine_function` names one.'),
      args: rest(anything, "The function's positional arguments."),
      others: otherNamed("`mine_function`, `allow_tgt`, `allow_tgt_type`, and the function's named arguments."),
    },
    run: ({ name, args, others }, context) => publish([withOwnArguments(name, args, others)], [], context),
  }),
  defineMinionFunction({
    name: 'mine.delete',
    summary: 'Withdraws what this minion has published under one name.',
    parameters: { fun: required(text, 'The name.') },
    run: ({ fun }, context) => publish([], [fun], context),
  }),
  defineMinionFunction({
    name: 'mine.flush',
    summary: 'Withdraws all that this minion has published.',
    parameters: {},
    run: (_, context) => publish([], 'others', context),
  }),
  defineMinionQuery({
    name: 'mine.valid',
    summary: 'The configured mine functions that this minion has, with their arguments.',
    parameters: {},
    run(_, context) {
      const { definitions } = configuredMine(context);
      const valid = functionsIn(definitions).filter(({ call }) => context.functions.has(call.fun));
      return definitions.size === 0
        ? null
        : new Map(valid.map((each) => [each.name, describe(each, definitions.get(each.name) ?? null)]));
    },
  }),
];
