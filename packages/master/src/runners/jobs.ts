import {
  BrineError,
  describeAbsence,
  describeJidTime,
  dict,
  equals,
  isDict,
  jidAt,
  matchesGlob,
  str,
} from '@brine/core';
import type { Dict, Ending, Value } from '@brine/core';
import {
  flag,
  integer,
  mapping,
  oneOrMore,
  optional,
  required,
  Returned,
  text,
  type ValueType,
} from '@brine/functions';
import type { Job } from '@brine/store';
import { cancel, jobsUnderWay, partsRunning } from '../cluster/questions';
import { saltShapeOf } from '../jobs/job-events';
import { defineQueryRunner, defineRunner } from './context';
import { pagesOfJobs, partsOf } from './job-pieces';

const CANCELLED: Ending = { outcome: 'not connected', reason: 'the job was cancelled while it waited' };

/** In milliseconds since 1970. Job ids are in UTC, and so is a time that names no zone. */
const moment: ValueType<number> = {
  label: 'a time such as 2026-12-24 18:00',
  read(value) {
    if (typeof value !== 'string' || !/^\d{4}[-,]/.test(value)) return undefined;
    const hasZone = /:\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)$/.test(value);
    const time = Date.parse(hasZone ? value : `${value.replace(/(?<=\d)T/, ' ')} UTC`);
    return Number.isNaN(time) ? undefined : time;
  },
};

const jid = required(text, "The job's id.");

export function describeJob(job: Job): Dict {
  const { fun, args, target } = saltShapeOf(job);
  return dict({
    Function: fun,
    Arguments: args,
    Target: target,
    'Target-type': job.targetType,
    User: job.user,
    Eauth: job.notes?.get('eauth'),
    StartedBy: job.startedBy,
    StartTime: describeJidTime(job.ownJid ?? job.jid),
    Metadata: job.notes?.get('metadata'),
  });
}

export function describeResult({ outcome, reason, result }: Ending): Dict | undefined {
  if (!result) return undefined;
  const { value, retcode, outputter } = result;
  return dict({ return: value, retcode, success: outcome === 'returned' && retcode === 0, out: outputter, reason });
}

function anyMatches(globs: readonly string[] | undefined, texts: readonly string[]): boolean {
  return globs?.some((glob) => texts.some((each) => matchesGlob(glob, each))) ?? true;
}

/** As in Salt, one key with the wanted value is enough. */
function hasMetadata({ notes }: Job, wanted: Dict | undefined): boolean {
  if (!wanted?.size) return true;
  const own = notes?.get('metadata');
  return isDict(own) && [...wanted].some(([key, value]) => own.has(key) && equals(own.get(key) ?? null, value));
}

export function jobFilter(
  functions: readonly string[] | undefined,
  targets: readonly string[] | undefined,
  metadata: Dict | undefined,
) {
  const functionGlobs = functions?.flatMap((globs) => globs.split(','));
  return (job: Job): boolean => {
    const names = job.calls.map(({ fun }) => fun);
    return (
      anyMatches(functionGlobs, names) &&
      anyMatches(targets, [saltShapeOf(job).target].flat().map(str)) &&
      hasMetadata(job, metadata)
    );
  };
}

export const jobRunners = [
  defineQueryRunner({
    name: 'jobs.list_jobs',
    summary: 'The stored jobs, oldest first.',
    parameters: {
      search_function: optional(oneOrMore(text), 'Only jobs with a function that matches one of these globs.'),
      search_target: optional(oneOrMore(text), 'Only jobs with a target that matches one of these globs.'),
      start_time: optional(moment, 'Only jobs that began at this time, in UTC, or later.'),
      end_time: optional(moment, 'Only jobs that began at this time, in UTC, or earlier.'),
      search_metadata: optional(mapping, "Only jobs whose schedule's metadata has one of these values."),
    },
    refuses: ['ext_source'],
    run({ search_function, search_target, search_metadata, start_time, end_time }, { store, gather }) {
      const isWanted = jobFilter(search_function, search_target, search_metadata);
      const after = start_time === undefined ? undefined : String(BigInt(jidAt(start_time)) - 1n);
      const before = end_time === undefined ? undefined : jidAt(end_time + 1);
      async function* pieces(): AsyncGenerator<Dict> {
        for await (const page of pagesOfJobs(store, { after, before, oldestFirst: true })) {
          for (const job of page.filter(isWanted)) yield dict({ [job.jid]: describeJob(job) });
        }
      }
      return gather(pieces());
    },
  }),
  defineQueryRunner({
    name: 'jobs.list_jobs_filter',
    summary: 'The latest jobs, oldest first, each with its id as `JID`.',
    parameters: {
      count: required(integer, 'How many jobs to list.'),
      filter_find_job: optional(flag, 'Leave out the calls of saltutil.find_job.', true),
      before: optional(text, 'Only jobs older than the one with this id, to get the page before it.'),
    },
    refuses: ['ext_source'],
    async run({ count, filter_find_job, before }, { store }) {
      const isWanted = ({ calls }: Job): boolean => !filter_find_job || calls[0]?.fun !== 'saltutil.find_job';
      const found: Job[] = [];
      for await (const page of pagesOfJobs(store, { before })) {
        if (found.push(...page.filter(isWanted)) >= count) break;
      }
      const latest = found.slice(0, Math.max(count, 0)).reverse();
      return latest.map((job) => describeJob(job).set('JID', job.jid));
    },
  }),
  defineQueryRunner({
    name: 'jobs.lookup_jid',
    summary: 'What each minion returned for a job.',
    parameters: {
      jid,
      returned: optional(flag, 'Show the minions that have returned.', true),
      missing: optional(flag, 'Show the other minions, each with what became of it.', false),
    },
    refuses: ['ext_source'],
    async run({ jid, returned, missing }, { store, gather }) {
      let outputter: string | undefined;
      async function* pieces(): AsyncGenerator<Dict> {
        for await (const { minion, ending } of partsOf(store, jid)) {
          outputter ??= ending?.result?.outputter;
          const value = ending?.outcome === 'returned' ? ending.result?.value : undefined;
          if (value === undefined ? missing : returned) {
            yield new Map([[minion, value === undefined ? describeAbsence(ending) : value]]);
          }
        }
      }
      const values = await gather(pieces());
      return new Returned(values, 0, outputter);
    },
  }),
  defineQueryRunner({
    name: 'jobs.list_job',
    summary: 'A job, with the git revisions that it read, and the outcome and the return of each minion.',
    parameters: { jid },
    refuses: ['ext_source'],
    async run({ jid }, { store, gather }) {
      const job = await store.job(jid);
      if (!job) return dict({ jid, Error: 'There is no such job; it may have been pruned.', Result: dict() });
      const ofMinions = dict({ Minions: [...(await store.outcomes(jid)).keys()], Outcomes: dict(), Result: dict() });
      const heading = new Map([
        ...dict({ jid }),
        ...describeJob(job),
        ...dict({ Revisions: job.revisions }),
        ...ofMinions,
      ]);
      async function* pieces(): AsyncGenerator<Dict> {
        yield heading;
        for await (const { minion, ending } of partsOf(store, jid)) {
          const own = (value: Value | undefined) => (value === undefined ? undefined : new Map([[minion, value]]));
          const result = ending && describeResult(ending);
          yield dict({
            Outcomes: own(ending?.outcome ?? 'running'),
            Reasons: own(ending?.reason),
            Result: own(result),
          });
        }
      }
      return gather(pieces());
    },
  }),
  defineRunner({
    name: 'jobs.cancel',
    summary:
      'Stops a batch or the wait of --when-online, and lists the minions that will not get the job. Also stops an orchestration.',
    parameters: { jid },
    async run({ jid }, context) {
      const { store, cluster, permit } = context;
      const job = await store.job(jid);
      if (!job) throw new BrineError(`there is no job ${jid}`);
      if (permit && !permit.mayStop(job)) permit.refuse(`cancel the job ${jid}, which someone else started`);
      return (await cancel(context, jid)) ?? store.withdrawOffer(jid, cluster.now(), CANCELLED);
    },
  }),
  defineQueryRunner({
    name: 'jobs.active',
    summary: 'The jobs that are running on some minion, and the batches and orchestrations that are under way.',
    parameters: {},
    async run(_, context) {
      const { store } = context;
      const [underWay, running] = await Promise.all([jobsUnderWay(context), partsRunning(context)]);
      const pidsByJid = new Map(underWay.map((id) => [id, new Map<string, number | undefined>()]));
      for (const { jid, minion, pid } of running) {
        const pids = pidsByJid.get(jid) ?? new Map<string, number | undefined>();
        pidsByJid.set(jid, pids.set(minion, pid ?? pids.get(minion)));
      }
      const active: Dict = new Map();
      for (const [jid, pids] of pidsByJid) {
        const [job, outcomes] = [await store.job(jid), [...(await store.outcomes(jid))]];
        // A master may not yet know that a part has ended on another.
        const minions = outcomes.filter(([id, outcome]) => outcome === undefined && pids.has(id));
        if (!job || (minions.length === 0 && !underWay.includes(jid))) continue;
        const withPids = minions.map(([id]) => new Map([[id, pids.get(id) ?? null]]));
        const returned = outcomes.flatMap(([id, outcome]) => (outcome === 'returned' ? [id] : []));
        active.set(jid, new Map([...describeJob(job), ...dict({ Running: withPids, Returned: returned })]));
      }
      return active;
    },
  }),
];
