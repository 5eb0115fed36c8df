import { BrineError } from '@brine/core';
import { MOST_NAMES_A_QUERY, TARGET_TYPES, typeOfTarget, type MineQuery } from '@brine/target';
import { definePure } from '../declare/define';
import { either, flag, listOf, oneOf, optional, required, text, type Arguments } from '../declare/parameters';
import { targetParameter } from './match';

export const mineQueryParameters = {
  tgt: targetParameter,
  fun: required(
    either(text, listOf(text)),
    'The name under which minions publish the value. Several, in a list or with commas, give a mapping for each.',
  ),
  tgt_type: optional(oneOf(...TARGET_TYPES), 'The type of the target.'),
};

export function mineQueryOf({ tgt, fun, tgt_type }: Arguments<typeof mineQueryParameters>): MineQuery {
  const listed = [...new Set(typeof fun === 'string' ? fun.split(',') : fun)];
  if (listed.length > MOST_NAMES_A_QUERY) throw new BrineError(`mine.get takes at most ${MOST_NAMES_A_QUERY} names`);
  const names = typeof fun === 'string' && listed.length === 1 ? listed.join() : listed;
  return { expression: tgt, type: tgt_type ?? typeOfTarget(tgt), names, excludesAsker: false };
}

export const mineFunctions = [
  definePure({
    name: 'mine.get',
    summary: 'Gives what each minion of a target has published under a name, as far as this minion may see it.',
    parameters: { ...mineQueryParameters, exclude_minion: optional(flag, 'Whether to leave this minion out.', false) },
    run(args, { mine }) {
      if (!mine) throw new BrineError("mine.get asks as a minion; use saltutil.runner('mine.get', ...) on the master");
      return mine({ ...mineQueryOf(args), excludesAsker: args.exclude_minion });
    },
  }),
];
