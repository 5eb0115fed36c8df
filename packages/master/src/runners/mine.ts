import { mineQueryOf, mineQueryParameters } from '@brine/functions';
import { defineQueryRunner } from './context';
import { shown } from './shown';

export const mineRunners = [
  defineQueryRunner({
    name: 'mine.get',
    summary: 'What each minion of a target has published under a name, unless `allow_tgt` restricts it.',
    parameters: mineQueryParameters,
    async run(args, context) {
      const { values, secrets } = await context.mine.readPublic(mineQueryOf(args));
      return shown(values, secrets, context);
    },
  }),
];
