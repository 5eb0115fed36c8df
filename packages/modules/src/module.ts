import {
  describeError,
  dict,
  isDict,
  isList,
  str,
  type Call,
  type Dict,
  type FunctionCaller,
  type Value,
} from '@brine/core';
import { waiting, cannot, defineState, otherNamed, required, text, UnknownFunctionError } from '@brine/functions';
import { bindArguments, gathersNamed, namesArgument } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Outcome, Plan, PlanContext } from '@brine/functions';
import { onchangesAdvice } from './plans';

const parameters = {
  name: required(text, 'The function to call, unless other arguments name functions.'),
  others: otherNamed('Functions to call, each with a list of its arguments; or the arguments of the function in name.'),
};

/** The arguments that a state keeps for itself, and that a function therefore gets as `m_name` and so on. */
const PREFIXED = /^m_(?=(name|names|fun|state|saltenv)$)/;

/** The calls that a state asks for, by the key under which each one's return goes in `changes`. */
function callsOf({ name, others }: Arguments<typeof parameters>, context: PlanContext): Map<string, Call> {
  const entries = [...others].map(([key, value]) => [str(key), value] as const);
  if (entries.length === 0 || entries.some(([key]) => !key.includes('.')))
    return new Map([['ret', namedCall(name, entries, context)]]);
  return new Map(entries.map(([key, value]) => [key, listedCall(key, value)]));
}

/** The older form: `name: cmd.run`, with the function's arguments beside it. */
function namedCall(fun: string, entries: (readonly [string, Value])[], context: PlanContext): Call {
  const args: Value[] = [];
  const kwargs = new Map<string, Value>();
  for (const [key, value] of entries) {
    if (key === 'args' && isList(value)) args.push(...value);
    else if (key === 'kwargs' && isDict(value)) for (const [inner, item] of value) kwargs.set(str(inner), item);
    else if (isOfUse(key.replace(PREFIXED, ''), fun, context)) kwargs.set(key.replace(PREFIXED, ''), value);
    else context.passOver(key, `it was ignored, as ${fun} has none either`);
  }
  return { fun, args, kwargs };
}

/** Salt leaves out what the function does not take. `test` stays, since leaving that out would make it act. */
function isOfUse(argument: string, fun: string, { functions }: PlanContext): boolean {
  const declared = functions.declarationOf(fun);
  return !declared || argument === 'test' || namesArgument(declared, argument) || gathersNamed(declared);
}

/** The newer form: `cmd.run: [uptime, {cwd: /}]`. A suffix, as in `cmd.run:2`, lets a function be called twice. */
function listedCall(key: string, written: Value): Call {
  const items = isList(written) ? written : written === null ? [] : [written];
  const named = items.filter((item) => isDict(item)).flatMap((item) => [...item]);
  return {
    fun: key.replace(/:.*/s, ''),
    args: items.filter((item) => !isDict(item)),
    kwargs: new Map(named.map(([name, value]) => [str(name), value])),
  };
}

/** These give a list of messages in place of results when no state could run. */
const RUNS_STATES = /^state\.(apply|highstate|single|sls|sls_id|top)$/;

function reportsFailure(fun: string, value: Value): boolean {
  if (!isDict(value)) return value === false || RUNS_STATES.test(fun);
  const result = value.get('result');
  if ((value.get('retcode') ?? 0) !== 0) return true;
  return typeof result === 'boolean' ? !result : holdsFailedResult(value);
}

function holdsFailedResult(value: Dict): boolean {
  return value.get('result') === false || [...value.values()].some((item) => isDict(item) && holdsFailedResult(item));
}

async function makeCalls(calls: Map<string, Call>, functions: FunctionCaller): Promise<Outcome> {
  const changes = dict();
  const comments: string[] = [];
  let result = true;
  for (const [key, call] of calls) {
    try {
      const value = await functions.call(call);
      const hasFailed = reportsFailure(call.fun, value);
      // As in Salt, only the older form counts a failed function's return among its changes.
      const isChange = !hasFailed || key === 'ret';
      if (isChange) changes.set(key, value);
      result &&= !hasFailed;
      const detail = isChange ? '' : `: ${str(value)}`;
      comments.push(`Module function ${call.fun} ${hasFailed ? 'reported a failure' : 'executed'}${detail}`);
    } catch (error) {
      result = false;
      comments.push(`Module function ${call.fun} failed: ${describeError(error)}`);
    }
  }
  return { result, comment: comments.join('\n'), changes };
}

/** The calls that `module.run` or `module.wait` would make, given its arguments as they are written. */
export function callsOfState(args: Dict, context: PlanContext): Call[] {
  return [...callsOf(bindArguments({ name: 'module.run', parameters }, [], args), context).values()];
}

function planCalls(args: Arguments<typeof parameters>, context: PlanContext): Plan {
  const calls = callsOf(args, context);
  const names = [...calls.values()].map(({ fun }) => fun);
  const unknown = names.find((fun) => !context.functions.has(fun));
  if (unknown !== undefined) return cannot(new UnknownFunctionError(unknown, context.functions.names()).message);
  return {
    kind: 'change',
    comment: `Module function ${names.join(', ')} would be executed`,
    changes: new Map([...calls.keys()].map((key) => [key, null])),
    expected: null,
    hasUnknownEffects: true,
    apply: (functions) => makeCalls(calls, functions),
  };
}

export const moduleStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'module.run',
    summary: 'Calls execution functions.',
    parameters,
    refuses: ['returner'],
    alwaysActs: true,
    plan: planCalls,
    react: planCalls,
  }),
  defineState({
    name: 'module.wait',
    aliases: ['module.watch'],
    summary: 'Calls execution functions when a state that it watches has changed.',
    parameters,
    refuses: ['returner'],
    advice: onchangesAdvice('module.wait', 'module.run'),
    plan: () => waiting('The function was not run, because nothing that it watches changed'),
    react: planCalls,
  }),
];
