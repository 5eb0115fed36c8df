import { BrineError, dict, type Dict, type Ending } from '@brine/core';
import { mapping, oneOrMore, optional, required, Returned, text } from '@brine/functions';
import type { Job } from '@brine/store';
import { defineQueryRunner, type MasterView } from './context';
import { pagesOfJobs, partsOf } from './job-pieces';
import { describeJob, describeResult, jobFilter } from './jobs';

function hasSucceeded(ending: Ending | undefined): boolean {
  return ending?.outcome === 'returned' && ending.result?.retcode === 0 && ending.result.value !== false;
}

export const jobVerdictRunners = [
  defineQueryRunner({
    name: 'jobs.last_run',
    summary: 'The latest job, with what each minion returned. It gives False and fails if there is none.',
    parameters: {
      function: optional(oneOrMore(text), 'Only a job with a function that matches one of these globs.'),
      target: optional(oneOrMore(text), 'Only a job with a target that matches one of these globs.'),
      metadata: optional(mapping, "Only a job whose schedule's metadata has one of these values."),
    },
    refuses: ['ext_source'],
    async run(args, { store, gather, jid: ownJid }) {
      const isWanted = jobFilter(args.function, args.target, args.metadata);
      for await (const page of pagesOfJobs(store, { before: ownJid })) {
        const job = page.find(isWanted);
        if (job) return gather(piecesOf(job, store));
      }
      return new Returned(false, 1);
    },
  }),
  defineQueryRunner({
    name: 'jobs.exit_success',
    summary: 'Whether a job succeeded on each of its minions. It fails unless all have returned, and succeeded.',
    parameters: { jid: required(text, "The job's id.") },
    refuses: ['ext_source'],
    async run({ jid }, { store }) {
      if (!(await store.job(jid))) throw new BrineError(`there is no job ${jid}; it may have been pruned`);
      const verdicts: Dict = new Map();
      for await (const { minion, ending } of partsOf(store, jid)) verdicts.set(minion, hasSucceeded(ending));
      return new Returned(verdicts, [...verdicts.values()].includes(false) ? 1 : 0);
    },
  }),
];

async function* piecesOf(job: Job, store: MasterView['store']): AsyncGenerator<Dict> {
  const { jid } = job;
  const minions = [...(await store.outcomes(jid)).keys()];
  yield dict({ [jid]: describeJob(job).set('Minions', minions).set('Result', dict()) });
  for await (const { minion, ending } of partsOf(store, jid)) {
    const result = ending && describeResult(ending);
    if (result) yield dict({ [jid]: dict({ Result: new Map([[minion, result]]) }) });
  }
}
