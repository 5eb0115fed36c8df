import { dict, type Value } from '@brine/core';
import { anything, defineQuery, oneOrMore, optional, required, text, type HostFunction } from '@brine/functions';

const fallback = optional(anything, 'What stands for a variable that is not set.', '');

function variable(name: string, otherwise: Value): Value {
  return (Object.hasOwn(process.env, name) ? process.env[name] : undefined) ?? otherwise;
}

export const environFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'environ.get',
    summary: "Returns one of the minion's environment variables.",
    parameters: { key: required(text, 'Its name.'), default: fallback },
    run: (args) => variable(args.key, args.default),
  }),
  defineQuery({
    name: 'environ.item',
    summary: "Returns some of the minion's environment variables, by name.",
    parameters: { keys: required(oneOrMore(text), 'Their names.'), default: fallback },
    run: (args) => new Map(args.keys.map((key) => [key, variable(key, args.default)])),
  }),
  defineQuery({
    name: 'environ.items',
    summary: "Returns all of the minion's environment variables.",
    parameters: {},
    run: () => dict(process.env),
  }),
];
