import { BrineError, isDict, isList, str, type Value } from '@brine/core';
import { compileTarget, parseTarget, TARGET_TYPES, type TargetType } from '@brine/target';
import type { PureContext } from '../declare/context';
import { definePure, type PureFunction } from '../declare/define';
import { anything, either, flag, listOf, mapping, oneOf, optional, required, rest, text } from '../declare/parameters';
import { choiceParameters, delimiterParameter, entryOf, mergedOver } from './shared/lookup';

export const targetParameter = required(either(text, listOf(text)), 'The target.');

const idParameter = optional(text, "The id to match, in place of this minion's.");

const matchingParameters = {
  tgt_type: optional(oneOf(...TARGET_TYPES), 'The type of the targets.', 'compound'),
  minion_id: idParameter,
};

const mergingParameters = {
  merge: choiceParameters.merge,
  merge_lists: optional(flag, 'Whether that merge joins lists.', false),
};

interface Matching {
  readonly tgt_type: TargetType;
  readonly minion_id?: string | undefined;
  readonly delimiter?: string;
}

function isTargeted(expression: string | readonly string[], matching: Matching, context: PureContext): boolean {
  const { tgt_type: type, minion_id: id = context.id, delimiter } = matching;
  const nodegroups = context.opts.get('nodegroups');
  const target = parseTarget(expression, { type, delimiter, nodegroups: isDict(nodegroups) ? nodegroups : undefined });
  return compileTarget(target)({ id, grains: context.grains, pillar: context.pillar }) === true;
}

function idMatcher(tgt_type: TargetType, what: string): PureFunction {
  return definePure({
    name: `match.${tgt_type}`,
    summary: `Says whether this minion matches ${what}.`,
    parameters: { tgt: targetParameter, minion_id: idParameter },
    run: ({ tgt, minion_id }, context) => isTargeted(tgt, { tgt_type, minion_id }, context),
  });
}

function dataMatcher(tgt_type: TargetType, what: string): PureFunction {
  return definePure({
    name: `match.${tgt_type}`,
    summary: `Says whether this minion's ${what}.`,
    parameters: { tgt: targetParameter, delimiter: delimiterParameter },
    run: ({ tgt, delimiter }, context) => isTargeted(tgt, { tgt_type, delimiter }, context),
  });
}

export const matchFunctions = [
  idMatcher('glob', 'a glob'),
  idMatcher('pcre', 'a regex'),
  idMatcher('list', 'a list of ids'),
  idMatcher('compound', 'a compound target'),
  dataMatcher('grain', 'grains match `key:glob`'),
  dataMatcher('grain_pcre', 'grains match `key:regex`'),
  dataMatcher('pillar', 'pillar matches `key:glob`'),
  dataMatcher('pillar_pcre', 'pillar matches `key:regex`'),
  definePure({
    name: 'match.ipcidr',
    summary: 'Says whether this minion has an address, or one in a subnet.',
    parameters: { tgt: targetParameter },
    run: ({ tgt }, context) => isTargeted(tgt, { tgt_type: 'ipcidr' }, context),
  }),
  definePure({
    name: 'match.filter_by',
    summary: 'Chooses the first entry of a table whose key is a target that this minion matches.',
    parameters: {
      lookup: required(mapping, 'The entries to choose from, each under a target.'),
      ...matchingParameters,
      ...mergingParameters,
      default: choiceParameters.default,
    },
    run(args, context) {
      for (const [key, entry] of args.lookup) {
        // The default's key is a name, which need not be a valid target.
        if (key === args.default || !isTargeted(str(key), args, context)) continue;
        return mergedOver(entry, args.merge, { mergeLists: args.merge_lists });
      }
      return entryOf(args.lookup, args.default);
    },
  }),
  definePure({
    name: 'match.search_by',
    summary: 'Gives the key of each list of targets that this minion matches, once for each match, or None.',
    parameters: { lookup: required(mapping, 'Lists of targets, by name.'), ...matchingParameters },
    run(args, context) {
      const matching = (targets: Value): Value[] =>
        (isList(targets) ? targets : [targets]).filter((target) => isTargeted(str(target), args, context));
      const names = [...args.lookup].flatMap(([name, targets]) => matching(targets).map(() => name));
      return names.length > 0 ? names : null;
    },
  }),
  definePure({
    name: 'match.ifelse',
    summary: 'Gives the value that follows the first target that this minion matches, or else the last argument.',
    parameters: {
      choices: rest(anything, 'Pairs of a target or a boolean and a value, then the default.'),
      ...matchingParameters,
      ...mergingParameters,
    },
    run(args, context) {
      const { choices } = args;
      if (choices.length % 2 === 0) throw new BrineError('ifelse takes pairs of a target and a value, then a default');
      for (let index = 0; index < choices.length - 1; index += 2) {
        const [condition = null, value = null] = choices.slice(index, index + 2);
        const holds = typeof condition === 'boolean' ? condition : isTargeted(str(condition), args, context);
        if (holds) return mergedOver(value, args.merge, { mergeLists: args.merge_lists });
      }
      return choices.at(-1) ?? null;
    },
  }),
];
