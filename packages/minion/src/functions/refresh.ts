import { merged, traverse, type Dict, type PillarRequest } from '@brine/core';
import { anything, mapping, optional, rest, revealParameter, text } from '@brine/functions';
import { defineMinionFunction, defineMinionQuery, type MinionContext } from '../context';

const alwaysDone = (what: string) => optional(anything, `Accepted for Salt's sake: ${what}.`);

/** A pillar compiled now, with the request's override merged over it. */
export async function freshPillar(request: PillarRequest, { minion, job, signal }: MinionContext): Promise<Dict> {
  const { pillarOverride, saltenv, pillarenv } = request;
  const pillar = await minion.upstream.pillar(minion.facts, { saltenv, pillarenv }, signal, job.jid);
  return pillarOverride ? merged(pillar, pillarOverride) : pillar;
}

async function refresh(_: unknown, { minion, signal }: MinionContext): Promise<boolean> {
  await minion.refresh(signal, { looksUpAgain: true });
  return true;
}

export const refreshFunctions = [
  defineMinionFunction({
    name: 'saltutil.refresh_pillar',
    summary: "Compiles the pillar again, replacing the minion's copy and the master's.",
    parameters: {
      wait: alwaysDone('the call always waits'),
      timeout: alwaysDone('the call always waits'),
      clean_cache: alwaysDone('pillar is never cached'),
    },
    run: refresh,
  }),
  defineMinionFunction({
    name: 'saltutil.refresh_grains',
    summary: 'Reads the grains again, tells the master, and compiles the pillar again.',
    parameters: {
      refresh_pillar: alwaysDone('pillar always follows the grains'),
      clean_pillar_cache: alwaysDone('pillar is never cached'),
    },
    run: refresh,
  }),
  defineMinionQuery({
    name: 'pillar.items',
    aliases: ['pillar.data'],
    summary: 'The pillar, compiled now.',
    parameters: {
      keys: rest(text, 'Gives only these keys.'),
      pillar: optional(mapping, 'Data to merge over the pillar.'),
      pillarenv: optional(text, 'The pillar environment.'),
      saltenv: optional(text, 'The state environment, which pillarenv_from_saltenv follows.'),
      reveal: revealParameter,
    },
    refuses: ['pillar_enc'],
    async run({ keys, pillar: pillarOverride, pillarenv, saltenv }, context) {
      const isPlain = (pillarOverride ?? pillarenv ?? saltenv) === undefined;
      // A run keeps the pillar that it was compiled with.
      if (isPlain && context.isInStateRun) return pick(context.pillar, keys);
      if (!isPlain) return pick(await freshPillar({ pillarOverride, pillarenv, saltenv }, context), keys);
      await context.minion.announce(context.signal);
      return pick(context.minion.pillar, keys);
    },
  }),
];

function pick(pillar: Dict, keys: readonly string[]): Dict {
  return keys.length === 0 ? pillar : new Map(keys.map((key) => [key, traverse(pillar, key) ?? '']));
}
