import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Job, JobPage, Store } from '@brine/store';
import { parseTarget } from '@brine/target';
import type { MasterParts, MasterView } from '../runners/context';
import { assertMayTarget } from './judge';
import type { Permit } from './permit';

/** The master as a user sees it. A runner is handed this, so it needs no thought of who is asking. */
export function viewOf(parts: MasterParts, permit: Permit): MasterView {
  const { roster, mine } = parts;
  const { nodegroups } = parts.settings;
  const { seesMinion } = permit;
  return {
    store: storeAsSeen(parts.store, permit),
    roster: {
      select(target) {
        assertMayTarget(permit, target, parts);
        const { minions, missing } = roster.select(target);
        return { minions: minions.filter(seesMinion), missing: missing.filter(seesMinion) };
      },
      targeted: (id) => (seesMinion(id) ? roster.targeted(id) : undefined),
      daemonOf: (id) => (seesMinion(id) ? roster.daemonOf(id) : undefined),
      isConnected: (id) => seesMinion(id) && roster.isConnected(id),
      secretsOf: (id) => roster.secretsOf(id),
      secretsIn: (value) => roster.secretsIn(value),
    },
    mine: {
      readPublic(query) {
        assertMayTarget(permit, parseTarget(query.expression, { type: query.type, nodegroups }), parts);
        return mine.readPublic(query, seesMinion);
      },
      publishedBy: async (id) => (seesMinion(id) ? mine.publishedBy(id) : { values: new Map(), secrets: [] }),
    },
  };
}

function storeAsSeen(store: Store, permit: Permit): MasterView['store'] {
  async function isSeen(job: Job): Promise<boolean> {
    if (permit.seesWhole(job)) return true;
    const seesPart = job.origin === 'runner' ? undefined : permit.whereSeen(job);
    if (!seesPart) return false;
    // A job may have thousands of parts, and a listing thousands of jobs.
    await nextTurn();
    return [...(await store.outcomes(job.jid)).keys()].some(seesPart);
  }

  // A job's parts are read one by one.
  let latest: { jid: string; job: Job | undefined } | undefined;
  async function partsSeenOf(jid: string) {
    const { job } = latest?.jid === jid ? latest : (latest = { jid, job: await store.job(jid) });
    return job && (job.origin !== 'runner' || permit.seesWhole(job)) ? permit.whereSeen(job) : undefined;
  }

  /** A short page means that there are no more, so this reads on until the page is full. */
  async function jobs(page: JobPage): Promise<Job[]> {
    const seen: Job[] = [];
    for (let rest = page; ;) {
      const some = await store.jobs(rest);
      for (const job of some) if ((await isSeen(job)) && seen.push(job) === page.limit) return seen;
      if (some.length < page.limit || some.length === 0) return seen;
      rest = { ...rest, [page.oldestFirst ? 'after' : 'before']: some.at(-1)?.jid };
      await nextTurn();
    }
  }

  return {
    jobs,
    async job(jid) {
      const job = await store.job(jid);
      return job && (await isSeen(job)) ? job : undefined;
    },
    part: async (id) => ((await partsSeenOf(id.jid))?.(id.minion) ? store.part(id) : undefined),
    async outcomes(jid) {
      const seesPart = await partsSeenOf(jid);
      return new Map(seesPart ? [...(await store.outcomes(jid))].filter(([minion]) => seesPart(minion)) : []);
    },
    keys: (id) => store.keys(id),
    withdrawOffer: (jid, now, ending) => store.withdrawOffer(jid, now, ending),
  };
}
