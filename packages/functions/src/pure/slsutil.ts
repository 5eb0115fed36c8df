import { andThen, BrineError, isTruthy, mergeInto, parseSaltUrl, str, type Dict, type Value } from '@brine/core';
import type { PureContext } from '../declare/context';
import { definePure } from '../declare/define';
import { anything, listOf, mapping, optional, otherNamed, required, text, type Arguments } from '../declare/parameters';
import { assignInto, MERGE_STRATEGIES, mergeByStrategy } from './shared/merge-strategies';
import { readText } from './shared/reading';
import { truth } from './shared/types';

const mergeListsParameter = optional(truth, 'Whether lists are joined, and not replaced.', false);

const strategyParameters = {
  strategy: optional(text, `One of ${MERGE_STRATEGIES.join(', ')}.`, 'smart'),
  renderer: optional(text, 'Makes `smart` mean `aggregate` if it ends in `yamlex`.', 'yaml'),
  merge_lists: mergeListsParameter,
};

function mergeTwo(base: Dict, update: Dict, args: Arguments<typeof strategyParameters>, { log }: PureContext): Dict {
  const named = args.strategy === 'smart' && args.renderer.endsWith('yamlex') ? 'aggregate' : args.strategy;
  const strategy = MERGE_STRATEGIES.find((known) => known === named);
  if (!strategy) log.warn(`there is no merge strategy '${named}', so 'recurse' is used`);
  return mergeByStrategy(base, update, { strategy: strategy ?? 'none', mergeLists: args.merge_lists });
}

export const slsutilFunctions = [
  definePure({
    name: 'slsutil.merge',
    summary: 'Gives the merge of two mappings, and leaves both as they were.',
    parameters: {
      obj_a: required(mapping, 'The mapping to start from.'),
      obj_b: required(mapping, 'The mapping whose values win.'),
      ...strategyParameters,
    },
    run: (args, context) => mergeTwo(args.obj_a, args.obj_b, args, context),
  }),
  definePure({
    name: 'slsutil.merge_all',
    summary: 'Gives the merge of several mappings, the later winning.',
    parameters: { lst: required(listOf(mapping), 'The mappings.'), ...strategyParameters },
    run: (args, context) => args.lst.reduce((all, next) => mergeTwo(all, next, args, context), new Map<Value, Value>()),
  }),
  definePure({
    name: 'slsutil.update',
    summary: 'Merges one mapping into another, in place.',
    parameters: {
      dest: required(mapping, 'The mapping to change.'),
      upd: required(mapping, 'The mapping whose values win.'),
      recursive_update: optional(truth, 'Whether inner mappings are merged, and not replaced.', true),
      merge_lists: mergeListsParameter,
    },
    run: ({ dest, upd, recursive_update, merge_lists }) =>
      recursive_update ? mergeInto(dest, upd, { mergeLists: merge_lists }) : assignInto(dest, upd),
  }),
  definePure({
    name: 'slsutil.boolstr',
    summary: 'Gives one of two words, by whether a value counts as true.',
    parameters: {
      value: required(anything, 'The value.'),
      true: optional(anything, 'The word for true.', 'true'),
      false: optional(anything, 'The word for false.', 'false'),
    },
    run: (args) => (isTruthy(args.value) ? args.true : args.false),
  }),
  definePure({
    name: 'slsutil.renderer',
    summary: 'Renders a file or a text as an SLS file is rendered, and gives the result.',
    parameters: {
      path: optional(text, 'A `salt://` address, or a path on the minion.', ''),
      string: optional(text, 'The text to render, in place of a file.', ''),
      default_renderer: optional(text, 'The pipeline, where there is no `#!` line.', 'jinja|yaml'),
      saltenv: optional(text, 'The environment of the file and its imports.', 'base'),
      variables: otherNamed('More variables for the template.'),
    },
    run({ path, string, default_renderer, saltenv, variables }, context) {
      if (!path === !string) throw new BrineError("slsutil.renderer needs either 'path' or 'string', and not both");
      const url = parseSaltUrl(path);
      const origin = { path: url?.path ?? (path || '<string>'), saltenv: url?.saltenv ?? saltenv };
      const options = {
        defaultPipeline: default_renderer,
        variables: new Map(Array.from(variables, ([name, value]) => [str(name), value])),
      };
      return andThen(string || readText(path, saltenv, context), (written) => {
        if (written === undefined) throw new BrineError(`${path} is not in the environment '${origin.saltenv}'`);
        return andThen(context.templates.renderData({ ...origin, text: written }, options), ({ value }) => value);
      });
    },
  }),
];
