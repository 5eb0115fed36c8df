import { BrineError, describeError, describePlace, dict, isDict, isList, repr, str } from '@brine/core';
import type { Call, Dict, Value } from '@brine/core';
import { anything, binderFor, either, listOf, mapping, number, oneOf, oneOrMore } from '@brine/functions';
import { optional, required, text, type Arguments } from '@brine/functions';
import type { RenderedData } from '@brine/render';
import { TARGET_TYPES } from '@brine/target';
import { withNamedWords } from '../launch/calls';
import { writtenTarget } from '../launch/targets';
import type { Reaction, Reactions } from './reaction';

const CLIENTS = new Map<string, Reaction['client']>([
  ['local', 'local'],
  ['cmd', 'local'],
  ['runner', 'runner'],
  ['wheel', 'wheel'],
]);

/** Salt ignores these beside a `tgt`, and files have them. It ignores `test` and `batch` too, which is not safe. */
const INERT_KEYS = ['name', 'queue', 'require', 'require_in'];

const callParameters = {
  args: optional(either(mapping, listOf(mapping)), ''),
  arg: optional(oneOrMore(anything), ''),
  kwarg: optional(mapping, ''),
};

const bindCall = binderFor({ name: 'a reaction', parameters: callParameters });

const bindLocal = binderFor({
  name: 'a local reaction',
  parameters: {
    tgt: required(either(text, listOf(text)), ''),
    tgt_type: optional(oneOf(...TARGET_TYPES), ''),
    expr_form: optional(oneOf(...TARGET_TYPES), ''),
    timeout: optional(number, ''),
    ...callParameters,
  },
  refuses: ['ret', 'ret_config', 'ret_kwargs', 'jid', 'metadata', 'delimiter', 'module_executors', 'executor_opts'],
});

/** Whether a word of the form `name=value` was written so by the file's author, and did not come in the event. */
export type IsAuthors = (prefix: string) => boolean;

/** The reactions that a rendered file declares, in its order but for `order`. */
export function readReactions(file: string, rendered: RenderedData, isAuthors: IsAuthors): Reactions {
  const { value } = rendered;
  if (!isDict(value)) throw new BrineError(`${file} must give a mapping from IDs to reactions, not ${repr(value)}`);
  const found: { reaction: Reaction; order: number }[] = [];
  const faults: string[] = [];
  const warnings: string[] = [];
  for (const [id, body] of value) {
    const written = rendered.placeOf(value, id);
    const place = written ? describePlace(written) : file;
    try {
      for (const [fun, settings] of declarationsIn(body)) {
        const order = orderOf(settings.get('order'));
        settings.delete('order');
        for (const key of CLIENTS.get(fun.split('.')[0] ?? '') === 'local' ? INERT_KEYS : []) {
          if (settings.delete(key)) warnings.push(`${place}: '${key}' has no effect in a reaction, as in Salt`);
        }
        found.push({ order, reaction: { name: `${file}:${str(id)}`, place, ...reactionOf(fun, settings, isAuthors) } });
      }
    } catch (error) {
      faults.push(`${place}: the reaction ${repr(id)}: ${describeError(error)}`);
    }
  }
  return { reactions: found.sort((a, b) => a.order - b.order).map(({ reaction }) => reaction), faults, warnings };
}

function declarationsIn(body: Value): [string, Dict][] {
  if (typeof body === 'string') return [[body, dict()]];
  if (!isDict(body)) throw new BrineError('it must name a function, such as local.state.apply');
  return [...body].map(([fun, items]) => {
    // As with a state, the function may stand among the arguments: `local: [test.ping, tgt: web1]`.
    const word = isList(items) && CLIENTS.has(str(fun)) ? items.find((item) => typeof item === 'string') : undefined;
    const settings = listOf(mapping).read(isList(items) ? items.filter((item) => item !== word) : (items ?? []));
    if (!settings) throw new BrineError(`the arguments of ${str(fun)} must be a list of 'name: value'`);
    return [word === undefined ? str(fun) : `${str(fun)}.${word}`, merged(settings)];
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
  const given = bindLocal([], settings);
  const call = withNamedWords(callOf(fun, given), (name) => isAuthors(`${name}=`));
  const target = writtenTarget(given.tgt, given.tgt_type ?? given.expr_form);
  return { client, call, target, timeoutSeconds: given.timeout };
}

/** In the older style, the named arguments of a runner or wheel function stand in the reaction itself. */
function ownCall(fun: string, settings: Dict): Call {
  const isStyle = ([key]: [Value, Value]): boolean => Object.hasOwn(callParameters, str(key));
  const call = callOf(fun, bindCall([], new Map([...settings].filter(isStyle))));
  return { ...call, kwargs: new Map([...named([...settings].filter((item) => !isStyle(item))), ...call.kwargs]) };
}

function callOf(fun: string, { args, arg, kwarg }: Arguments<typeof callParameters>): Call {
  if (args && (arg ?? kwarg)) throw new BrineError("it cannot have 'args' together with 'arg' or 'kwarg'");
  return { fun, args: arg ?? [], kwargs: named(Array.isArray(args) ? merged(args) : (args ?? kwarg ?? [])) };
}

function merged(mappings: readonly Dict[]): Dict {
  return new Map(mappings.flatMap((each) => [...each]));
}

function named(pairs: Iterable<[Value, Value]>): Map<string, Value> {
  return new Map(Array.from(pairs, ([key, value]) => [str(key), value]));
}
