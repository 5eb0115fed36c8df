import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  describeAbsence,
  describeJidTime,
  dict,
  matchesGlob,
  str,
  type Dict,
  type Ending,
  type Value,
} from '@brine/core';
import { flag, oneOrMore, optional, required, Returned, text } from '@brine/functions';
import type { Job, Part, Store } from '@brine/store';
import { saltShapeOf } from '../jobs/job-events';
import { defineRunner } from './context';

const JOBS_A_PAGE = 500;

const jid = required(text, "The job's id.");

function describeJob(job: Job): Dict {
  const { fun, args, target } = saltShapeOf(job);
  return dict({
    Function: fun,
    Arguments: args,
    Target: target,
    'Target-type': job.targetType,
    User: job.user,
    StartTime: describeJidTime(job.jid),
  });
}

function describeResult({ outcome, reason, result }: Ending): Dict | undefined {
  if (!result) return undefined;
  const { value, retcode, outputter } = result;
  return dict({ return: value, retcode, success: outcome === 'returned' && retcode === 0, out: outputter, reason });
}

function byMinion(parts: readonly Part[], describe: (ending: Ending | undefined) => Value | undefined): Dict {
  return new Map(
    parts.flatMap(({ minion, ending }) => {
      const value = describe(ending);
      return value === undefined ? [] : [[minion, value] as const];
    }),
  );
}

async function* everyJob(store: Store): AsyncGenerator<Job> {
  for (let before: string | undefined; ;) {
    const page = await store.jobs({ before, limit: JOBS_A_PAGE });
    yield* page;
    if (page.length < JOBS_A_PAGE) return;
    before = page.at(-1)?.jid;
    await nextTurn();
  }
}

function anyMatches(globs: readonly string[] | undefined, texts: readonly string[]): boolean {
  return globs?.some((glob) => texts.some((each) => matchesGlob(glob, each))) ?? true;
}

export const jobRunners = [
  defineRunner({
    name: 'jobs.list_jobs',
    summary: 'The stored jobs, oldest first.',
    parameters: {
      search_function: optional(oneOrMore(text), 'Only jobs with a function that matches one of these globs.'),
      search_target: optional(oneOrMore(text), 'Only jobs with a target that matches one of these globs.'),
    },
    refuses: ['ext_source', 'search_metadata', 'start_time', 'end_time'],
    async run({ search_function, search_target }, { store }) {
      const found: [Value, Value][] = [];
      const functionGlobs = search_function?.flatMap((globs) => globs.split(','));
      for await (const job of everyJob(store)) {
        const functions = job.calls.map(({ fun }) => fun);
        const targets = [saltShapeOf(job).target].flat().map(str);
        if (anyMatches(functionGlobs, functions) && anyMatches(search_target, targets))
          found.push([job.jid, describeJob(job)]);
      }
      return new Map(found.reverse());
    },
  }),
  defineRunner({
    name: 'jobs.lookup_jid',
    summary: 'What each minion returned for a job.',
    parameters: {
      jid,
      returned: optional(flag, 'Show the minions that have returned.', true),
      missing: optional(flag, 'Show the other minions, each with what became of it.', false),
    },
    refuses: ['ext_source'],
    async run({ jid, returned, missing }, { store }) {
      const parts = await store.parts(jid);
      const values = byMinion(parts, (ending) => {
        if (ending?.outcome === 'returned') return returned ? ending.result?.value : undefined;
        return missing ? describeAbsence(ending) : undefined;
      });
      return new Returned(values, 0, parts.find(({ ending }) => ending?.result?.outputter)?.ending?.result?.outputter);
    },
  }),
  defineRunner({
    name: 'jobs.list_job',
    summary: 'A job, with the outcome and the return of each minion.',
    parameters: { jid },
    refuses: ['ext_source'],
    async run({ jid }, { store }) {
      const job = await store.job(jid);
      if (!job) return dict({ jid, Error: 'There is no such job; it may have been pruned.', Result: dict() });
      const parts = await store.parts(jid);
      const ofMinions = dict({
        Minions: parts.map(({ minion }) => minion),
        Outcomes: byMinion(parts, (ending) => ending?.outcome ?? 'running'),
        Result: byMinion(parts, (ending) => ending && describeResult(ending)),
      });
      return new Map([...dict({ jid }), ...describeJob(job), ...ofMinions]);
    },
  }),
  defineRunner({
    name: 'jobs.active',
    summary: 'The jobs that are running on some minion.',
    parameters: {},
    async run(_, { store, jobs }) {
      const running = new Map<string, { job: Job; minions: Dict[] }>();
      for (const { job, minion, pid } of jobs.runningParts()) {
        const entry = running.get(job.jid) ?? { job, minions: [] };
        entry.minions.push(new Map([[minion, pid ?? null]]));
        running.set(job.jid, entry);
      }
      const active: Dict = new Map();
      for (const [jid, { job, minions }] of running) {
        const returned = [...(await store.outcomes(jid))].flatMap(([id, outcome]) =>
          outcome === 'returned' ? [id] : [],
        );
        active.set(jid, new Map([...describeJob(job), ...dict({ Running: minions, Returned: returned })]));
      }
      return active;
    },
  }),
];
