import { compareText, str } from '@brine/core';
import { definePure } from '../declare/define';
import { anything, flag, optional, required, rest, text } from '../declare/parameters';
import { choiceParameters, chooseEntry, defaultParameter, delimiterParameter, orDefault } from './shared/lookup';
import { pathParameter, tableParameter, valueAt, valuesAt } from './shared/lookup';

export const grainsFunctions = [
  definePure({
    name: 'grains.get',
    aliases: ['grains.fetch'],
    summary: 'Gives a grain, or a value within one.',
    parameters: {
      key: pathParameter,
      default: defaultParameter,
      delimiter: delimiterParameter,
      ordered: optional(flag, 'Makes no difference: mappings always keep their order.'),
    },
    run: (args, { grains }) => orDefault(valueAt(grains, args.key, args.delimiter), args.default),
  }),
  definePure({
    name: 'grains.item',
    summary: 'Gives the named grains as a mapping.',
    parameters: { keys: rest(text, 'The path of each.'), default: defaultParameter, delimiter: delimiterParameter },
    refuses: ['sanitize'],
    run: (args, { grains }) => valuesAt(grains, args.keys, args.default, args.delimiter),
  }),
  definePure({
    name: 'grains.items',
    summary: 'Gives all the grains.',
    parameters: {},
    refuses: ['sanitize'],
    run: (_, { grains }) => new Map(grains),
  }),
  definePure({
    name: 'grains.ls',
    summary: 'Lists the names of the grains.',
    parameters: {},
    run: (_, { grains }) => [...grains.keys()].sort((left, right) => compareText(str(left), str(right))),
  }),
  definePure({
    name: 'grains.has_value',
    summary: 'Says whether a grain exists.',
    parameters: { key: pathParameter },
    run: ({ key }, { grains }) => valueAt(grains, key) !== undefined,
  }),
  definePure({
    name: 'grains.equals',
    summary: 'Says whether a grain prints the same as a value.',
    parameters: { key: pathParameter, value: required(anything, 'What to compare it with.') },
    run: ({ key, value }, { grains }) => str(orDefault(valueAt(grains, key), '')) === str(value),
  }),
  definePure({
    name: 'grains.filter_by',
    summary: 'Chooses the entry of a table that a grain matches.',
    parameters: {
      lookup_dict: tableParameter,
      grain: optional(text, 'The path of the grain.', 'os_family'),
      ...choiceParameters,
    },
    run: (args, { grains }) => chooseEntry(grains, args.grain, args),
  }),
];
