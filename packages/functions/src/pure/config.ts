import {
  compileGlob,
  deepCopy,
  dict,
  isDict,
  isList,
  isTruthy,
  stepInto,
  str,
  type Dict,
  type Value,
} from '@brine/core';
import type { PureContext } from '../declare/context';
import { definePure } from '../declare/define';
import { anything, flag, optional, required, text } from '../declare/parameters';
import { defaultParameter, delimiterParameter, orDefault, pathParameter, stepsOf, valueAt } from './shared/lookup';
import { assignInto, mergeByStrategy } from './shared/merge-strategies';

const omit = (what: string) => optional(flag, `Whether to leave out ${what}.`, false);

const omissions = {
  omit_opts: omit("the minion's settings"),
  omit_pillar: omit('the pillar'),
  omit_master: omit("the master's settings, which are the pillar's `master` where `pillar_opts` is set"),
  omit_grains: omit('the grains'),
};

type Omissions = Readonly<Partial<Record<keyof typeof omissions | 'omit_all', boolean>>>;

export const configFunctions = [
  definePure({
    name: 'config.get',
    summary: "Gives a value from the minion's settings, or else its grains, or else its pillar.",
    parameters: {
      key: pathParameter,
      default: defaultParameter,
      delimiter: delimiterParameter,
      merge: optional(anything, '`recurse` or `overwrite`, to merge all three with the earlier winning.', null),
      ...omissions,
    },
    run(args, context) {
      const steps = stepsOf(args.key, args.delimiter);
      const layers = layersOf(context, args);
      const found =
        args.merge === null
          ? firstFound(layers, (layer) => valueAt(layer, steps))
          : mergedAt(layers, steps, args.merge);
      return orDefault(found, args.default);
    },
  }),
  definePure({
    name: 'config.option',
    summary: "Gives a top-level value from the minion's settings, or else its grains, or else its pillar.",
    parameters: {
      value: required(text, 'The key.'),
      default: optional(anything, 'The answer where there is no such value.'),
      omit_opts: omissions.omit_opts,
      omit_grains: omissions.omit_grains,
      omit_pillar: omissions.omit_pillar,
      omit_master: omissions.omit_master,
      omit_all: omit('all of these'),
      wildcard: optional(flag, 'Whether the key is a glob, to give a mapping of all that match.', false),
    },
    run(args, context) {
      const layers = layersOf(context, args);
      if (!args.wildcard)
        return orDefault(
          firstFound(layers, (layer) => layer.get(args.value)),
          args.default ?? '',
        );
      const matches = compileGlob(args.value);
      const found = new Map([...layers].reverse().flatMap((layer) => [...layer].filter(([key]) => matches(str(key)))));
      return found.size > 0 ? found : (args.default ?? found);
    },
  }),
  definePure({
    name: 'config.merge',
    summary: "Joins a top-level list or mapping of the minion's settings with the same one in the pillar.",
    parameters: {
      value: required(text, 'The key.'),
      default: defaultParameter,
      omit_opts: omissions.omit_opts,
      omit_master: omissions.omit_master,
      omit_pillar: omissions.omit_pillar,
    },
    run(args, { opts, pillar }) {
      const layers = [!args.omit_opts && opts, !args.omit_master && pillar.get('master'), !args.omit_pillar && pillar];
      const values = layers.filter(isDict).map((layer) => layer.get(args.value) ?? null);
      return values.reduce(joined, null) ?? args.default;
    },
  }),
  definePure({
    name: 'config.items',
    aliases: ['test.get_opts'],
    summary: "Gives the minion's settings.",
    parameters: {},
    run: (_, { opts }) => opts,
  }),
  definePure({
    name: 'config.backup_mode',
    summary: 'Gives where replaced files are backed up.',
    parameters: { backup: optional(anything, 'The answer, if it is not empty.', '') },
    run: ({ backup }, context) =>
      isTruthy(backup) ? backup : (firstFound(layersOf(context, {}), (layer) => layer.get('backup_mode')) ?? ''),
  }),
];

/** Where to look, in order. It is lazy, so that an answer from the settings does not depend on the pillar. */
function* layersOf({ opts, grains, pillar }: PureContext, omitted: Omissions): Generator<Dict> {
  if (!omitted.omit_all) {
    if (!omitted.omit_opts) yield opts;
    if (!omitted.omit_grains) yield grains;
    if (!omitted.omit_pillar) yield pillar;
    const master = omitted.omit_master ? undefined : pillar.get('master');
    if (isDict(master)) yield master;
  }
  yield dict({ 'hosts.file': '/etc/hosts', 'aliases.file': '/etc/aliases' });
}

function firstFound(layers: Iterable<Dict>, look: (layer: Dict) => Value | undefined): Value | undefined {
  for (const layer of layers) {
    const found = look(layer);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Merges only the top-level key that the path starts with, and gives a copy. */
function mergedAt(layers: Iterable<Dict>, steps: readonly string[], merge: Value): Value | undefined {
  const [top = ''] = steps;
  const strategy = merge === 'overwrite' ? merge : 'recurse';
  let whole: Dict = new Map();
  for (const layer of [...layers].reverse()) {
    const value = stepInto(layer, top);
    if (value !== undefined) whole = mergeByStrategy(whole, new Map([[top, value]]), { strategy });
  }
  const found = valueAt(whole, steps);
  return found === undefined ? undefined : deepCopy(found);
}

function joined(earlier: Value, later: Value): Value {
  if (isDict(earlier) && isDict(later)) return assignInto(new Map(later), earlier);
  return isList(earlier) && isList(later) ? [...earlier, ...later] : (earlier ?? later);
}
