import { BrineError, describeError, describePlace, dict, isDict, isList, repr, str } from '@brine/core';
import type { Call, Dict, Value } from '@brine/core';
import { parseArguments } from '@brine/formats';
import { anything, bindArguments, either, listOf, mapping, number, oneOf, oneOrMore } from '@brine/functions';
import { optional, required, text, type Arguments } from '@brine/functions';
import type { RenderedData } from '@brine/render';
import { impliedTargetType, TARGET_TYPES } from '@brine/target';
import type { Reaction, Reactions } from './reaction';

const CLIENTS = new Map<string, Reaction['client']>([
  ['local', 'local'],
  ['cmd', 'local'],
  ['runner', 'runner'],
  ['wheel', 'wheel'],
]);

const callParameters = {
  args: optional(either(mapping, listOf(mapping)), ''),
  arg: optional(oneOrMore(anything), ''),
  kwarg: optional(mapping, ''),
};

const local = {
  name: 'a local reaction',
  parameters: {
    tgt: required(either(text, listOf(text)), ''),
    tgt_type: optional(oneOf(...TARGET_TYPES), ''),
    expr_form: optional(oneOf(...TARGET_TYPES), ''),
    timeout: optional(number, ''),
    ...callParameters,
  },
  refuses: ['ret', 'ret_config', 'ret_kwargs', 'jid', 'metadata', 'delimiter', 'module_executors', 'executor_opts'],
};

/** Whether a word of the form `name=value` was written so by the file's author, and did not come in the event. */
export type IsAuthors = (prefix: string) => boolean;

/** The reactions that a rendered file declares, in its order but for `order`. */
export function readReactions(file: string, rendered: RenderedData, isAuthors: IsAuthors): Reactions {
  const { value } = rendered;
  if (!isDict(value)) throw new BrineError(`${file} must give a mapping from IDs to reactions, not ${repr(value)}`);
  const found: { reaction: Reaction; order: number }[] = [];
  const faults: string[] = [];
  for (const [id, body] of value) {
    const written = rendered.placeOf(value, id);
    const place = written ? describePlace(written) : file;
    try {
      for (const [fun, settings] of declarationsIn(body)) {
        const order = orderOf(settings.get('order'));
        settings.delete('order');
        found.push({ order, reaction: { name: `${file}:${str(id)}`, place, ...reactionOf(fun, settings, isAuthors) } });
      }
    } catch (error) {
      faults.push(`${place}: the reaction ${repr(id)}: ${describeError(error)}`);
    }
  }
  return { reactions: found.sort((a, b) => a.order - b.order).map(({ reaction }) => reaction), faults };
}

function declarationsIn(body: Value): [string, Dict][] {
  if (typeof body === 'string') return [[body, dict()]];
  if (!isDict(body)) throw new BrineError('it must name a function, such as local.state.apply');
  return [...body].map(([fun, items]) => {
    const settings = listOf(mapping).read(items ?? []);
    if (!settings) throw new BrineError(`the arguments of ${str(fun)} must be a list of 'name: value'`);
    return [str(fun), merged(settings)];
  });
}

function orderOf(order: Value | undefined): number {
  if (order === 'first') return -Number.MAX_VALUE;
  return order === 'last' ? Number.MAX_VALUE : (number.read(order ?? null) ?? Number.MAX_SAFE_INTEGER);
}

function reactionOf(declared: string, settings: Dict, isAuthors: IsAuthors): Omit<Reaction, 'name' | 'place'> {
  const [, prefix = '', fun = ''] = /^([^.]*)\.(.+\..+)$/.exec(declared) ?? [];
  const client = CLIENTS.get(prefix);
  if (!client) throw new BrineError(`${repr(declared)} must be local., runner. or wheel. and then a function`);
  if (client !== 'local') return { client, call: ownCall(fun, settings) };
  const { tgt, tgt_type, expr_form, timeout, ...given } = bindArguments(local, [], settings);
  const target = isList(tgt)
    ? { expression: tgt.join(','), type: 'list' as const }
    : { expression: tgt, type: tgt_type ?? expr_form ?? impliedTargetType(tgt) };
  return { client, call: withNamedWords(callOf(fun, given), isAuthors), target, timeoutSeconds: timeout };
}

/** In the older style, the named arguments of a runner or wheel function stand in the reaction itself. */
function ownCall(fun: string, settings: Dict): Call {
  const isStyle = ([key]: [Value, Value]): boolean => Object.hasOwn(callParameters, str(key));
  const signature = { name: 'a reaction', parameters: callParameters };
  const call = callOf(fun, bindArguments(signature, [], new Map([...settings].filter(isStyle))));
  return { ...call, kwargs: new Map([...named([...settings].filter((item) => !isStyle(item))), ...call.kwargs]) };
}

function callOf(fun: string, { args, arg, kwarg }: Arguments<typeof callParameters>): Call {
  if (args && (arg ?? kwarg)) throw new BrineError("it cannot have 'args' together with 'arg' or 'kwarg'");
  return { fun, args: arg ?? [], kwargs: named(Array.isArray(args) ? merged(args) : (args ?? kwarg ?? [])) };
}

/** As on the command line, `test=True` among the positional arguments of a minion's function is a named one. */
function withNamedWords(call: Call, isAuthors: IsAuthors): Call {
  const kwargs = new Map(call.kwargs);
  const args = call.args.filter((word) => {
    const [pair] = typeof word === 'string' && word.includes('=') ? parseArguments([word]).kwargs : [];
    if (!pair || !isAuthors(`${pair[0]}=`)) return true;
    kwargs.set(...pair);
    return false;
  });
  return { ...call, args, kwargs };
}

function merged(mappings: readonly Dict[]): Dict {
  return new Map(mappings.flatMap((each) => [...each]));
}

function named(pairs: Iterable<[Value, Value]>): Map<string, Value> {
  return new Map(Array.from(pairs, ([key, value]) => [str(key), value]));
}
