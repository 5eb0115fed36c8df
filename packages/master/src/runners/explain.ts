import { setImmediate as nextTurn } from 'node:timers/promises';
import { dict, type Dict } from '@brine/core';
import { oneOf, optional, required, text } from '@brine/functions';
import { compileExplanation, compileTarget, impliedTargetType, TARGET_TYPES } from '@brine/target';
import { defineQueryRunner } from './context';
import { shown } from './shown';

const MINIONS_A_TURN = 100;

export const explainRunner = defineQueryRunner({
  name: 'manage.explain',
  summary: 'For each accepted minion, whether a target matches it, and how each term fared on which values.',
  parameters: {
    tgt: required(text, 'The target.'),
    tgt_type: optional(oneOf(...TARGET_TYPES), "The target's type."),
    delimiter: optional(text, 'What parts the keys in a grain or pillar target.'),
  },
  run({ tgt, tgt_type, delimiter }, context) {
    const { roster, launcher } = context;
    const type = tgt_type ?? impliedTargetType(tgt);
    const { target } = launcher.audienceOf({ expression: tgt, type, delimiter });
    const [matches, explain] = [compileTarget(target), compileExplanation(target)];
    async function* pieces(): AsyncGenerator<Dict> {
      for (const [index, id] of roster.select({ kind: 'glob', pattern: '*' }).minions.entries()) {
        const minion = roster.targeted(id) ?? { id };
        const terms = explain(minion).map(({ term, matched = null, values }) =>
          dict({ term, matched, values: shown(values, roster.secretsOf(id), context) }),
        );
        yield new Map([[id, dict({ matched: matches(minion) ?? null, terms })]]);
        if (index % MINIONS_A_TURN === 0) await nextTurn();
      }
    }
    return context.gather(pieces());
  },
});
