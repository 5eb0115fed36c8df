import type { History, Outcome, Tally } from '@brine/console';
import type { JobOutcome } from '@brine/core';
import type { RunnerContext } from '../runners/context';
import { pagesOfJobs } from '../runners/job-pieces';
import { Reader, tallyOf } from './reader';
import { headingOf } from './wording';

const JOBS_A_PAGE = 30;
const MOST_JOBS_SEARCHED = 20_000;
/** To tell a failure from a success takes decoding the return. Past so many, the rest wait for the next answer. */
const MOST_RETURNS_DECODED = 5000;

interface Query {
  readonly search: string;
  readonly minion: string | undefined;
  readonly before: string | undefined;
}

export async function history({ search, minion, before }: Query, context: RunnerContext): Promise<History> {
  const { store } = context;
  const reader = new Reader(context);
  const words = search.toLowerCase().split(/\s+/);
  const jobs: History['jobs'] = [];
  let searched = 0;
  let older: string | undefined;
  for await (const page of pagesOfJobs(store, { before })) {
    for (const job of page) {
      if (jobs.length === JOBS_A_PAGE || searched++ === MOST_JOBS_SEARCHED) return { jobs, older };
      await reader.pause();
      const heading = headingOf(job);
      const { jid, fun, args, user, startedBy = '' } = heading;
      older = jid;
      const text = [jid, fun, args, job.target, user, startedBy].join(' ').toLowerCase();
      if (!words.every((word) => text.includes(word))) continue;
      const outcomes = await outcomesOf(jid, minion, context);
      if (outcomes.size > 0) jobs.push({ ...heading, ...(await count(jid, outcomes, reader)) });
    }
  }
  return { jobs };
}

type Outcomes = Map<string, JobOutcome | undefined>;

async function outcomesOf(jid: string, minion: string | undefined, { store }: RunnerContext): Promise<Outcomes> {
  if (minion === undefined) return store.outcomes(jid);
  const part = await store.part({ jid, minion });
  return new Map(part ? [[minion, part.ending?.outcome]] : []);
}

async function count(jid: string, outcomes: Outcomes, reader: Reader): Promise<{ tally: Tally; unread: number }> {
  const told: Outcome[] = [];
  for (const [minion, stored = 'running'] of outcomes) {
    const outcome = stored === 'returned' ? await reader.outcome({ jid, minion }, MOST_RETURNS_DECODED) : stored;
    if (outcome) told.push(outcome);
  }
  return { tally: tallyOf(told), unread: outcomes.size - told.length };
}
