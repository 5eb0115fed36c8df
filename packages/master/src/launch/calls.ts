import { str, type Call, type Dict, type Value } from '@brine/core';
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
  return callOf(name, arg, new Map([...(kwarg ?? []), ...others]));
}
