import { parseTarget, TARGET_TYPES } from '@brine/target';
import { definePure } from '../declare/define';
import { flag, oneOf, oneOrMore, optional, required, text } from '../declare/parameters';
import { targetParameter } from './match';

export const mineFunctions = [
  definePure({
    name: 'mine.get',
    summary: 'Checks its target and finds nothing, since no minion publishes to a mine.',
    parameters: {
      tgt: targetParameter,
      fun: required(oneOrMore(text), 'The name under which minions publish the value.'),
      tgt_type: optional(oneOf(...TARGET_TYPES), 'The type of the target.', 'glob'),
      exclude_minion: optional(flag, 'Whether to leave this minion out.', false),
    },
    run({ tgt, tgt_type }) {
      // Nodegroups are the master's, so a target that names one cannot be checked here.
      if (tgt_type !== 'nodegroup' && !String(tgt).includes('N@')) parseTarget(tgt, { type: tgt_type });
      return new Map();
    },
  }),
];
