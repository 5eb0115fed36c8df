import { BrineError, deepCopy, isDict, mergeInto, typeName, type Dict, type Value } from '@brine/core';
import { parseJson, parseYaml } from '@brine/formats';
import type { PureContext } from '../declare/context';
import { definePure } from '../declare/define';
import { anything, flag, optional, required, text } from '../declare/parameters';
import { defaultParameter, orDefault, valueAt } from './shared/lookup';
import { readText } from './shared/reading';
import { truth } from './shared/types';

const copyingParameters = {
  in_place: optional(flag, 'Whether to change `dest` itself, and not a copy.', true),
  convert_none: optional(flag, 'Whether None counts as an empty mapping.', true),
};

interface Copying {
  readonly dest: Value;
  readonly in_place: boolean;
  readonly convert_none: boolean;
}

export const defaultsFunctions = [
  definePure({
    name: 'defaults.merge',
    summary: 'Merges one mapping into another.',
    parameters: {
      dest: required(anything, 'The mapping to merge into.'),
      src: required(anything, 'The mapping whose values win.'),
      merge_lists: optional(truth, 'Whether lists are joined, and not replaced.', false),
      ...copyingParameters,
    },
    run: (args) =>
      mergeInto(destination(args), mappingOf(args.src, args.convert_none), { mergeLists: args.merge_lists }),
  }),
  definePure({
    name: 'defaults.update',
    summary: 'Fills in defaults under every entry of a mapping.',
    parameters: {
      dest: required(anything, 'The mapping whose entries to fill in.'),
      defaults: required(anything, 'What each entry starts from.'),
      merge_lists: optional(truth, 'Whether lists are joined, and not replaced.', true),
      ...copyingParameters,
    },
    run(args) {
      const entries = destination(args);
      const defaults = mappingOf(args.defaults, args.convert_none);
      const options = { mergeLists: args.merge_lists };
      for (const [name, own] of entries) {
        entries.set(name, mergeInto(deepCopy(defaults), mappingOf(own, args.convert_none), options));
      }
      return entries;
    },
  }),
  definePure({
    name: 'defaults.deepcopy',
    summary: 'Gives a copy that shares nothing with the original.',
    parameters: { source: required(anything, 'What to copy.') },
    run: ({ source }) => deepCopy(source),
  }),
  definePure({
    name: 'defaults.get',
    summary: "Gives a value from a formula's `defaults.yaml` or `defaults.json`.",
    parameters: {
      key: required(text, "The formula's folder, then the keys: `nginx:port`."),
      default: defaultParameter,
    },
    async run(args, context) {
      const [formula = '', ...steps] = args.key.split(':');
      return orDefault(valueAt(await readDefaults(formula, context), steps), args.default);
    },
  }),
];

function destination({ dest, in_place, convert_none }: Copying): Dict {
  return in_place ? mappingOf(dest, false) : deepCopy(mappingOf(dest, convert_none));
}

function mappingOf(value: Value, allowsNone: boolean): Dict {
  if (value === null && allowsNone) return new Map();
  if (!isDict(value)) throw new BrineError(`only mappings can be merged, and this is of type ${typeName(value)}`);
  return value;
}

async function readDefaults(formula: string, context: PureContext): Promise<Value> {
  for (const [extension, parse] of [['yaml', parseYaml] as const, ['json', parseJson] as const]) {
    const path = `${formula}/defaults.${extension}`;
    const written = await readText(`salt://${path}`, 'base', context);
    if (written !== undefined) return parse(written, path) ?? new Map();
  }
  return null;
}
