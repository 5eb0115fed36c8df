import { OUTCOMES, type Group, type JobAnswer } from '@brine/console';
import { printable, printableLine, sortFleet, type LazyFleetGroup } from '@brine/output';
import { jobsUnderWay } from '../cluster/questions';
import { asksForDryRun, planOf } from '../fleet/plans';
import type { RunnerContext } from '../runners/context';
import { pagesOfJobs } from '../runners/job-pieces';
import type { Digest } from './digests';
import { Reader, tallyOf } from './reader';
import { detailsOf, fieldsOf, headingOf, LONGEST, returnedText, stateOutcomeOf } from './wording';

const MOST_NAMED_IN_FORM = 8;
const MOST_LATER_JOBS_SEARCHED = 5000;

interface Query {
  readonly jid: string;
  readonly outcome: string | undefined;
  readonly search: string;
  readonly groups: number;
  readonly forms: number;
}

export async function job(query: Query, context: RunnerContext): Promise<JobAnswer | null> {
  const { jid, outcome: wanted, search } = query;
  const stored = await context.store.job(jid);
  if (!stored) return null;
  // A batch may end while its parts are read, and then this answer must not pass for the last.
  const isInBatch = (await jobsUnderWay(context)).includes(jid);
  const reader = new Reader(context);
  const digests = await reader.digestsOf(jid);
  const shown = digests.filter(
    ({ minion, outcome }) => outcome === (wanted ?? outcome) && minion.toLowerCase().includes(search.toLowerCase()),
  );
  const sorted = sortFleet(shown).sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  const groups: Group[] = [];
  const byMinion = new Map(shown.map((digest) => [digest.minion, digest]));
  for (const group of sorted.slice(0, query.groups)) {
    groups.push(await groupOf(group, byMinion.get(group.minions[0] ?? ''), query.forms, reader));
  }
  return {
    ...headingOf(stored),
    ...(await planStatus(jid, digests, reader, context)),
    tally: tallyOf(digests.map(({ outcome }) => outcome)),
    isUnderWay: isInBatch || digests.some(({ outcome }) => outcome === 'running'),
    revisions: fieldsOf(stored.revisions),
    groups,
    groupCount: sorted.length,
  };
}

async function groupOf(
  group: LazyFleetGroup,
  first: Digest | undefined,
  mostForms: number,
  reader: Reader,
): Promise<Group> {
  const { outcome, minions, reason, value } = group;
  const states: Group['states'] = [];
  for (const state of group.states) {
    const forms = state.variants.slice(0, mostForms).map((variant) => ({
      ...detailsOf(variant, LONGEST.inGroup),
      minions: variant.minions.slice(0, MOST_NAMED_IN_FORM),
      minionCount: variant.minions.length,
    }));
    const named = { id: printableLine(state.id), fun: printableLine(state.fun) };
    const formCount = state.variants.length;
    const isHeldBack = formCount === 1 && first?.states[states.length]?.isHeldBack === true;
    states.push({ ...named, isHeldBack, outcome: stateOutcomeOf(state, outcome === 'would fail'), forms, formCount });
    await reader.pause();
  }
  return {
    outcome,
    minions: [...minions],
    reason: reason && printable(reason),
    value: value === undefined ? undefined : returnedText(value, outcome === 'failed', LONGEST.inGroup),
    states,
  };
}

/** A minion that refused the plan, or was away, may be asked again. One that has begun to apply it may not. */
async function planStatus(
  jid: string,
  digests: readonly Digest[],
  reader: Reader,
  context: RunnerContext,
): Promise<Pick<JobAnswer, 'applicable' | 'appliedBy'>> {
  const ready = digests.filter(({ hasPlan, outcome }) => hasPlan && outcome === 'would change');
  const applicable = new Set(ready.map(({ minion }) => minion));
  const appliedBy = applicable.size > 0 ? await jobsThatApply(jid, context) : [];
  for (const later of appliedBy) {
    for (const { minion, outcome, value } of await reader.digestsOf(later)) {
      if (value === undefined && !['not connected', 'declined', 'not started'].includes(outcome))
        applicable.delete(minion);
    }
  }
  return { applicable: [...applicable], appliedBy };
}

async function jobsThatApply(jid: string, { store }: RunnerContext): Promise<string[]> {
  const jids: string[] = [];
  let searched = 0;
  for await (const page of pagesOfJobs(store, { after: jid, oldestFirst: true })) {
    const applying = page.filter((later) => later.calls.some((call) => planOf(call) === jid) && !asksForDryRun(later));
    jids.push(...applying.map((later) => later.jid));
    if ((searched += page.length) >= MOST_LATER_JOBS_SEARCHED) break;
  }
  return jids;
}
