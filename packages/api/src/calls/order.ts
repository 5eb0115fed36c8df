import { API_CLIENTS, type ApiClient } from '@brine/config';
import { BATCH_SIZE_FORMS, isDict, isList, isTruthy, readBatchSize, repr, str, valueSchema } from '@brine/core';
import type { Batch, BatchSize, Call, Dict, Value } from '@brine/core';
import { parseArguments } from '@brine/formats';
import { impliedTargetType, TARGET_TYPES, type TargetType } from '@brine/target';
import type { TargetText, UserJobOrder, UserMasterCall } from '@brine/transport';
import * as z from 'zod/mini';
import { HttpFault } from '../http/fault';
import { amount, flag, readFields, text } from '../http/fields';

/** One call of a request, which Salt names a lowstate. */
export type Order = { readonly client: ApiClient; readonly isFullReturn: boolean } & (
  { readonly job: UserJobOrder } | { readonly masterCall: UserMasterCall }
);

const LONGEST_TIMER_SECONDS = 2 ** 31 / 1000;
const DEFAULT_BATCH: BatchSize = { amount: 10, isPercent: true };
/** Every other key of a runner's or a wheel function's call is an argument. */
const NOT_ARGUMENTS = 'client fun arg args kwarg full_return timeout token eauth username password'.split(' ');

const seconds = amount('a number of seconds', 0, LONGEST_TIMER_SECONDS);
const textOrTexts = z.union([z.string(), z.array(z.string()).check(z.minLength(1))], 'text, or a list of texts');
const targetType = z.optional(z.enum(TARGET_TYPES, `one of ${TARGET_TYPES.join(', ')}`));
const batchSize = z.pipe(
  z.pipe(
    valueSchema,
    z.transform((written: Value) => readBatchSize(str(written))),
  ),
  z.custom<BatchSize>(Boolean, BATCH_SIZE_FORMS),
);
const unused = (expected: string) => z.optional(valueSchema.check(z.refine((value) => !isTruthy(value), expected)));
const common = {
  arg: z.optional(valueSchema),
  kwarg: z.optional(z.custom<Dict>(isDict, 'a mapping')),
  full_return: z._default(flag, false),
};

const jobSchema = z.object({
  ...common,
  tgt: textOrTexts,
  fun: textOrTexts,
  tgt_type: targetType,
  expr_form: targetType,
  delimiter: z.optional(text),
  timeout: z.optional(seconds),
  batch: z.optional(batchSize),
  batch_wait: z._default(seconds, 0),
  failhard: z.optional(flag),
  // Salt passes over these, and so runs a job that does more than was meant.
  test: unused("in 'kwarg', or it would not make a dry run"),
  ...Object.fromEntries(
    ['plan', 'mods', 'exclude', 'pillar', 'saltenv', 'pillarenv'].map((name) => [name, unused("in 'kwarg'")]),
  ),
  args: unused("written 'arg'"),
  kwargs: unused("written 'kwarg'"),
  subset: unused('left out: the API has no subsets'),
  ret: unused('left out: Brine has no returners'),
});

const masterCallSchema = z.object({ ...common, fun: text, args: z.optional(valueSchema) });

export function readOrder(
  given: Dict,
  settings: { netapi_enable_clients: readonly ApiClient[]; failhard: boolean },
): Order {
  const client = API_CLIENTS.find((each) => each === given.get('client'));
  if (!client) throw new HttpFault(400, `'client' must be one of ${API_CLIENTS.join(', ')}`);
  if (!settings.netapi_enable_clients.includes(client)) {
    throw new HttpFault(400, `Client disabled: ${repr(client)}. The master's netapi_enable_clients does not list it.`);
  }
  return client.startsWith('local') ? readJob(client, given, settings.failhard) : readMasterCall(client, given);
}

function readJob(client: ApiClient, given: Dict, failsHard: boolean): Order {
  const { tgt, tgt_type, expr_form, delimiter, fun, arg, kwarg, ...rules } = readFields(jobSchema, given);
  const size = rules.batch ?? (client === 'local_batch' ? DEFAULT_BATCH : undefined);
  const maxFailures = (rules.failhard ?? failsHard) ? 1 : undefined;
  const batch: Batch | undefined = size && { size, waitSeconds: rules.batch_wait, maxFailures };
  const job: UserJobOrder = {
    target: { ...targetOf(tgt, tgt_type ?? expr_form), delimiter },
    calls: typeof fun === 'string' ? [callOf(fun, listed(arg), kwarg)] : compoundCalls(fun, listed(arg), kwarg),
    timeoutSeconds: rules.timeout,
    batch,
    follow: client === 'local_async' ? 'nothing' : 'endings',
  };
  return { client, isFullReturn: rules.full_return, job };
}

function readMasterCall(client: ApiClient, given: Dict): Order {
  const { fun, arg, args, kwarg, full_return } = readFields(masterCallSchema, given);
  const written = callOf(fun, [...listed(arg), ...listed(args)], kwarg);
  const call = { fun, args: new Array<Value>(), kwargs: new Map(written.kwargs) };
  for (const word of written.args) {
    const read = typeof word === 'string' ? parseArguments([word]) : { args: [word], kwargs: [] };
    call.args.push(...read.args);
    for (const [name, value] of read.kwargs) if (!written.kwargs.has(name)) call.kwargs.set(name, value);
  }
  for (const [name, value] of given) if (!NOT_ARGUMENTS.includes(str(name))) call.kwargs.set(str(name), value);
  const masterCall = { kind: client === 'wheel' ? client : 'runner', call, waits: client !== 'runner_async' } as const;
  return { client, isFullReturn: full_return, masterCall };
}

function targetOf(tgt: string | string[], given: TargetType | undefined): TargetText {
  if (typeof tgt === 'string') return { expression: tgt, type: given ?? impliedTargetType(tgt) };
  if (given === 'compound') return { expression: tgt.join(' '), type: given };
  if (given !== undefined && given !== 'list') throw new HttpFault(400, `a target of type ${given} cannot be a list`);
  // It would be read as several ids, and so reach minions that were not named.
  const joined = tgt.find((id) => /[\s,]/.test(id));
  if (joined !== undefined) throw new HttpFault(400, `the listed id ${repr(joined)} holds a comma or a space`);
  return { expression: tgt.join(','), type: 'list' };
}

function compoundCalls(functions: readonly string[], groups: readonly Value[], kwarg: Dict | undefined): Call[] {
  if (kwarg?.size || (groups.length > 0 && groups.length !== functions.length) || !groups.every(isList)) {
    throw new HttpFault(400, "with a list of functions, 'arg' must hold one list for each, and there is no 'kwarg'");
  }
  return functions.map((fun, index) => callOf(fun, groups[index] ?? []));
}

/** Salt's clients also pass named arguments as a marked mapping among the others. */
function callOf(fun: string, words: readonly Value[], kwarg?: Dict): Call {
  const isMarked = (word: Value): word is Dict => isDict(word) && word.has('__kwarg__');
  const named = [...words.filter(isMarked), ...(kwarg ? [kwarg] : [])].flatMap((mapping) => [...mapping]);
  const kwargs = new Map(named.map(([name, value]) => [str(name), value]));
  kwargs.delete('__kwarg__');
  return { fun, args: words.filter((word) => !isMarked(word)), kwargs };
}

function listed(value: Value | undefined): Value[] {
  if (value === undefined) return [];
  return isList(value) ? value : [value];
}
