import { andThen, BrineError, deepCopy, equals, isDict, isList, isTruthy, merged, mergeInto, repr } from '@brine/core';
import { typeName, type Awaitable, type Dict, type Value } from '@brine/core';
import type { PureContext } from '../declare/context';
import { definePure } from '../declare/define';
import { anything, flag, mapping, optional, required, rest, text, type Arguments } from '../declare/parameters';
import { choiceParameters, chooseEntry, delimiterParameter, orDefault, pathParameter } from './shared/lookup';
import { tableParameter, valueAt, valuesAt, type Path } from './shared/lookup';
import { truth } from './shared/types';

const environmentParameters = {
  pillarenv: optional(text, "The pillar environment to read, in place of the minion's."),
  saltenv: optional(text, 'Stands for `pillarenv` where `pillarenv_from_saltenv` is set.'),
};

/** The minion acts on this, where a job's return leaves it. */
export const revealParameter = optional(flag, 'Shows secrets to the caller, in a return that is not stored.', false);

const getParameters = {
  key: pathParameter,
  default: optional(anything, 'The answer where there is no such value: empty text, unless given.'),
  merge: optional(truth, 'Whether to merge the value over a copy of the default.', false),
  merge_nested_lists: optional(anything, 'Whether that merge joins lists, in place of `pillar_merge_lists`.', null),
  delimiter: delimiterParameter,
  ...environmentParameters,
  reveal: revealParameter,
};

const selectionParameters = {
  keys: rest(text, 'The paths to keep to. All of the pillar, if there are none.'),
  pillar: optional(mapping, 'Data to merge over the pillar.'),
  ...environmentParameters,
};

export const pillarFunctions = [
  definePure({
    name: 'pillar.get',
    aliases: ['pillar.fetch'],
    summary: 'Gives a value from the pillar.',
    parameters: getParameters,
    run: (args, context) => andThen(pillarFor(args, context), (pillar) => get(pillar, args, context.opts)),
  }),
  definePure({
    name: 'pillar.item',
    summary: 'Gives the named values of the pillar as a mapping.',
    parameters: {
      keys: rest(text, 'The path of each.'),
      default: optional(anything, 'The answer where there is no such value: empty text, unless given.'),
      delimiter: delimiterParameter,
      ...environmentParameters,
      reveal: revealParameter,
    },
    run: (args, context) =>
      andThen(pillarFor(args, context), (pillar) => valuesAt(pillar, args.keys, args.default ?? '', args.delimiter)),
  }),
  definePure({
    name: 'pillar.items',
    aliases: ['pillar.data'],
    summary: 'Gives a copy of the pillar.',
    parameters: selectionParameters,
    refuses: ['pillar_enc'],
    run(args, context) {
      const other = otherEnvironment(args, context.opts);
      if (other !== undefined) throw new BrineError(`the pillar environment '${other}' cannot be read from here`);
      return selection(context.pillar, args);
    },
  }),
  definePure({
    name: 'pillar.ls',
    summary: "Lists the pillar's top-level keys.",
    parameters: selectionParameters,
    refuses: ['pillar_enc'],
    run: (args, context) => andThen(pillarFor(args, context), (pillar) => [...selection(pillar, args).keys()]),
  }),
  definePure({
    name: 'pillar.obfuscate',
    summary: 'Gives the pillar with the name of its type in place of each value.',
    parameters: selectionParameters,
    refuses: ['pillar_enc'],
    run: (args, context) => andThen(pillarFor(args, context), (pillar) => obfuscated(selection(pillar, args))),
  }),
  definePure({
    name: 'pillar.raw',
    summary: 'Gives the pillar as it is held now, or one of its top-level values.',
    parameters: { key: optional(anything, 'The top-level key.', null) },
    run: ({ key }, { pillar }) => (isTruthy(key) ? orDefault(pillar.get(key), new Map()) : new Map(pillar)),
  }),
  definePure({
    name: 'pillar.keys',
    summary: 'Lists the keys of a mapping in the pillar.',
    parameters: { key: pathParameter, delimiter: delimiterParameter },
    run({ key, delimiter }, { pillar }) {
      const found = valueAt(pillar, key, delimiter);
      if (found === undefined) throw missingKey(key);
      if (!isDict(found)) throw new BrineError(`the pillar holds no mapping at ${describe(key)}, so it has no keys`);
      return [...found.keys()];
    },
  }),
  definePure({
    name: 'pillar.filter_by',
    summary: 'Chooses the entry of a table that a value in the pillar matches.',
    parameters: { lookup_dict: tableParameter, pillar: required(text, 'The path of the value.'), ...choiceParameters },
    run: (args, { pillar }) => chooseEntry(pillar, args.pillar, args),
  }),
];

type Environment = Arguments<typeof environmentParameters>;

/** The pillar environment that a call asks for, if that is not the one at hand. */
function otherEnvironment({ pillarenv, saltenv }: Environment, opts: Dict): string | undefined {
  const wanted = pillarenv ?? (saltenv !== undefined && opts.get('pillarenv_from_saltenv') ? saltenv : undefined);
  return wanted === undefined || wanted === opts.get('pillarenv') ? undefined : wanted;
}

/** Another environment takes a compile, which a minion's own `pillar.items` can ask for. */
function pillarFor(environment: Environment, { pillar, opts, functions }: PureContext): Awaitable<Dict> {
  const other = otherEnvironment(environment, opts);
  if (other === undefined) return pillar;
  return andThen(
    functions.call({ fun: 'pillar.items', args: [], kwargs: new Map([['pillarenv', other]]) }),
    (compiled) => {
      if (!isDict(compiled)) throw new BrineError(`the pillar environment '${other}' did not give a mapping`);
      return compiled;
    },
  );
}

function get(pillar: Dict, args: Arguments<typeof getParameters>, opts: Dict): Value {
  const found = valueAt(pillar, args.key, args.delimiter);
  const fallback = args.default;
  if (args.merge && isDict(fallback) && (found === undefined || isDict(found))) {
    const mergeLists = isTruthy(args.merge_nested_lists ?? opts.get('pillar_merge_lists') ?? false);
    return mergeInto(deepCopy(fallback), found ?? new Map<Value, Value>(), { mergeLists });
  }
  if (args.merge && isList(fallback) && (found === undefined || isList(found))) {
    const added = (found ?? []).filter((item) => !fallback.some((other) => equals(item, other)));
    return [...fallback.map((item) => deepCopy(item)), ...added];
  }
  if (found !== undefined) return found;
  if (fallback !== undefined) return fallback;
  if (opts.get('pillar_raise_on_missing')) throw missingKey(args.key);
  return '';
}

function selection(pillar: Dict, { keys, pillar: override }: Arguments<typeof selectionParameters>): Dict {
  return keys.length > 0 ? valuesAt(pillar, keys, '', ':') : merged(pillar, override ?? new Map<Value, Value>());
}

function obfuscated(value: Value): Value {
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, obfuscated(item)]));
  return isList(value) ? value.map(obfuscated) : `<${typeName(value)}>`;
}

function missingKey(path: Path): BrineError {
  return new BrineError(`the pillar has no key ${describe(path)}`);
}

function describe(path: Path): string {
  return repr(typeof path === 'string' ? path : [...path]);
}
