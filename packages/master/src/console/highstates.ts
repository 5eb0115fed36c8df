import type { Highstate } from '@brine/console';
import { hasRun } from '@brine/core';
import type { Job } from '@brine/store';
import { asksForDryRun, planOf } from '../fleet/plans';
import type { RunnerContext } from '../runners/context';
import { pagesOfJobs } from '../runners/job-pieces';
import { everyMinion } from './fleet';
import { Reader } from './reader';
import { timeOf } from './wording';

/** One minion that has never had a highstate must not cost a pass over the whole store. */
const MOST_JOBS_SEARCHED = 20_000;

export async function lastHighstates(context: RunnerContext): Promise<Highstate[]> {
  const { store } = context;
  const reader = new Reader(context);
  const wanted = new Set(everyMinion(context));
  const found: Highstate[] = [];
  let searched = 0;
  for await (const page of pagesOfJobs(store, {})) {
    for (const job of page) {
      if (wanted.size === 0 || searched++ === MOST_JOBS_SEARCHED) return found;
      const isOfAnother = job.origin !== 'master' && !wanted.has(job.target);
      if (isOfAnother || asksForDryRun(job) || !(await isOfTopFile(job, context))) continue;
      const { jid } = job;
      for (const [minion, stored] of await store.outcomes(jid)) {
        if (!wanted.has(minion) || (stored && !hasRun({ outcome: stored }))) continue;
        const { outcome, states } = await reader.digest({ jid, minion }, stored);
        const count = (how: string): number => states.filter((state) => state.outcome === how).length;
        found.push({
          minion,
          jid,
          startedAt: timeOf(job),
          outcome,
          changed: count('changed'),
          failed: count('failed'),
        });
        wanted.delete(minion);
      }
      await reader.pause();
    }
  }
  return found;
}

/** A job that applies a plan runs what its dry run named. */
async function isOfTopFile({ calls: [call, ...more] }: Job, { store }: RunnerContext): Promise<boolean> {
  if (!call || more.length > 0) return false;
  const plan = planOf(call);
  const named = plan === undefined ? call : (await store.job(plan))?.calls[0];
  if (named?.fun === 'state.highstate') return true;
  return /^state\.(apply|test)$/.test(named?.fun ?? '') && named?.args.length === 0 && !named.kwargs.has('mods');
}
