import { dict } from '@brine/core';
import { anything, optional, Returned } from '@brine/functions';
import { defineMinionFunction, defineMinionQuery, type MinionContext } from '../context';

/** The kinds of module that Salt syncs, in the order in which its `sync_all` lists them. */
const KINDS = `tops clouds beacons modules states sdb grains renderers returners output utils log_handlers executors
  proxymodules engines thorium serializers matchers pillar wrapper`.split(/\s+/);

const unused = optional(anything, 'Makes no difference.');
const syncParameters = { saltenv: unused, refresh: unused, clean_pillar_cache: unused };
const SYNC_REFUSES = ['extmod_whitelist', 'extmod_blacklist'];

/** Scripts that sync go on to use new grains and pillar. */
async function refreshing<T>({ minion, signal }: MinionContext, answer: T): Promise<T> {
  await minion.refresh(signal);
  return answer;
}

function defineSync(kind: string) {
  const refreshes = kind === 'grains' || kind === 'pillar';
  return defineMinionFunction({
    name: `saltutil.sync_${kind}`,
    summary: refreshes ? 'Refreshes the grains and pillar. There is never anything to sync.' : 'Has nothing to sync.',
    parameters: syncParameters,
    refuses: SYNC_REFUSES,
    run: (_, context) => (refreshes ? refreshing(context, []) : []),
  });
}

function defineNeedless(name: string, reason: string) {
  return defineMinionFunction({
    name,
    summary: `Does nothing, since ${reason}.`,
    parameters: { async: unused },
    run: () => true,
  });
}

export const siteFunctions = [
  defineMinionQuery({
    name: 'sys.check_site',
    summary: "Lists the site's own modules, states and grains that cannot be used, and why. It fails if there are any.",
    parameters: {},
    run(_, { minion, toolbox }) {
      const faults = [...minion.grainFaults, ...toolbox.siteFaults];
      return new Returned(faults, faults.length > 0 ? 1 : 0);
    },
  }),
  defineMinionFunction({
    name: 'saltutil.sync_all',
    summary:
      "Refreshes the grains and pillar. A site's modules reach every job without it, so it lists none as synced.",
    parameters: syncParameters,
    refuses: SYNC_REFUSES,
    run: (_, context) => refreshing(context, dict(Object.fromEntries(KINDS.map((kind) => [kind, []])))),
  }),
  ...KINDS.map(defineSync),
  defineNeedless('saltutil.refresh_modules', 'every job has the modules as they are now'),
  defineNeedless('sys.reload_modules', 'every job has the modules as they are now'),
  defineNeedless('saltutil.refresh_matchers', 'matchers are built in'),
  defineNeedless('saltutil.clear_cache', 'cached files go by their hashes, and so are never stale'),
];
