import { str, type Call, type Dict, type Value } from '@brine/core';
import { parseArguments } from '@brine/formats';
import {
  anything,
  flag,
  listOf,
  mapping,
  optional,
  otherNamed,
  required,
  text,
  type Arguments,
} from '@brine/functions';

export function callOf(fun: string, args: Value[], named: Dict): Call {
  return { fun, args, kwargs: new Map([...named].map(([name, value]) => [str(name), value])) };
}

/** No parameter has a name in capitals, so `LANG=C sort` is a command. */
const isLowerCase = (name: string): boolean => name === name.toLowerCase();

/** As on the command line, `test=True` among the positional arguments is a named one. */
export function withNamedWords({ fun, args, kwargs: given }: Call, isName = isLowerCase): Call {
  const kwargs = new Map(given);
  const isPositional = (word: Value): boolean => {
    const [pair] = typeof word === 'string' && word.includes('=') ? parseArguments([word]).kwargs : [];
    if (!pair || !isName(pair[0])) return true;
    kwargs.set(...pair);
    return false;
  };
  return { fun, args: args.filter(isPositional), kwargs };
}

/** How a template or a step of an orchestration writes a call on the master. */
export const callParameters = {
  name: required(text, 'The function.'),
  arg: optional(listOf(anything), 'Its positional arguments.', []),
  kwarg: optional(mapping, 'Its named arguments.'),
  others: otherNamed('More named arguments for it.'),
};

/** Those of `saltutil.runner`. */
export const runnerCallParameters = {
  ...callParameters,
  full_return: optional(flag, 'Give the call, with its value under `return`.', false),
};

export function writtenCall({ name, arg, kwarg, others }: Arguments<typeof callParameters>): Call {
  return withNamedWords(callOf(name, arg, new Map([...(kwarg ?? []), ...others])));
}
