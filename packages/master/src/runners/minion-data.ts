import { setImmediate as nextTurn } from 'node:timers/promises';
import { dict, isTruthy, PILLAR_ERRORS_KEY, SLOW_GRAINS, type Awaitable, type Dict } from '@brine/core';
import {
  either,
  listOf,
  oneOf,
  optional,
  otherNamed,
  required,
  Returned,
  text,
  type Arguments,
} from '@brine/functions';
import { parseTarget, TARGET_TYPES, typeOfTarget } from '@brine/target';
import { optsOf } from '../cluster/questions';
import { askingRunners, readingMine } from '../fleet/template-calls';
import { pillarTask } from '../render/tasks';
import { defineQueryRunner, type RunnerContext } from './context';
import { shown } from './shown';

const MINIONS_A_TURN = 50;

const parameters = {
  tgt: required(either(text, listOf(text)), 'The minions to show.'),
  tgt_type: optional(oneOf(...TARGET_TYPES), "The target's type."),
};

/** What the master holds of each minion of a target. It fails if the target matches none. */
async function ofEach(
  { tgt, tgt_type }: Arguments<typeof parameters>,
  context: RunnerContext,
  dataOf: (id: string) => Awaitable<Dict | undefined>,
): Promise<Returned> {
  const { roster, settings, gather } = context;
  const { minions } = roster.select(
    parseTarget(tgt, { type: tgt_type ?? typeOfTarget(tgt), nodegroups: settings.nodegroups }),
  );
  async function* pieces(): AsyncGenerator<Dict> {
    for (const [index, id] of minions.entries()) {
      if (index % MINIONS_A_TURN === MINIONS_A_TURN - 1) await nextTurn();
      yield new Map([[id, (await dataOf(id)) ?? dict()]]);
    }
  }
  return new Returned(await gather(pieces()), minions.length > 0 ? 0 : 1);
}

function cacheRunner(part: 'grains' | 'pillar') {
  return defineQueryRunner({
    name: `cache.${part}`,
    summary: `The master's copy of each minion's ${part}, without secrets. No minion is asked.`,
    parameters,
    run: (args, context) =>
      ofEach(args, context, (id) =>
        shown(context.roster.targeted(id)?.[part] ?? dict(), context.roster.secretsOf(id), context),
      ),
  });
}

export const minionDataRunners = [
  cacheRunner('grains'),
  cacheRunner('pillar'),
  defineQueryRunner({
    name: 'cache.mine',
    summary: 'All that each minion has published in the mine, whatever its `allow_tgt`, without secrets.',
    parameters,
    run: (args, context) =>
      ofEach(args, context, async (id) => {
        const { values, secrets } = await context.mine.publishedBy(id);
        return shown(values, secrets, context);
      }),
  }),
  defineQueryRunner({
    name: 'pillar.show_pillar',
    summary: 'Compiles the pillar of a minion, which need not exist, and shows it without secrets. No minion is asked.',
    parameters: {
      minion: optional(text, 'Its id.', '*'),
      saltenv: optional(text, 'The state environment, which pillarenv_from_saltenv follows.'),
      pillarenv: optional(text, 'The pillar environment.'),
      grains: otherNamed('Grains to lay over those that the master knows.'),
    },
    async run({ minion: id, saltenv, pillarenv, grains: given }, context) {
      const { roster, renderers, launcher, sources, permit } = context;
      // With an id and grains of one's choosing, this gives any minion's pillar.
      if (permit && !permit.viewsAll) permit.refuse('compile a pillar without the right to view every minion');
      const { mine } = launcher.parts;
      const grains = new Map([...(roster.targeted(id)?.grains ?? dict({ fqdn: id })), ...given]).set('id', id);
      const opts = (await optsOf(context, id)) ?? dict({ id });
      const secrets = roster.secretsOf(id);
      const onSecrets = (found: string[]): void => void secrets.push(...found);
      const facts = { id, grains, opts: new Map(opts).set(SLOW_GRAINS, []) };
      const compile = pillarTask(facts, { saltenv, pillarenv }, sources.newest);
      const task = readingMine(askingRunners(compile, launcher, onSecrets), async (query) => {
        const answer = await mine.readAs({ id, grains, pillar: roster.targeted(id)?.pillar }, query);
        onSecrets(answer.secrets);
        return answer.values;
      });
      const pillar = await renderers.run({ ...task, onSecrets }, { isOpen: true });
      return new Returned(shown(pillar, secrets, context), isTruthy(pillar.get(PILLAR_ERRORS_KEY) ?? null) ? 1 : 0);
    },
  }),
];
