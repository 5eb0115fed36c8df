import { addressOf, useQuery } from '../addresses';
import { historySchema, type History, type JobHeading } from '../answers';
import { useRunner } from '../asking';
import { counted } from '../words';
import { Empty, Loaded } from './notices';
import { Badge, failuresFirst } from './outcomes';
import { Ago } from './page';
import { Pager } from './paging';

function freshFor({ jobs }: History): number {
  return jobs.some(({ unread }) => unread > 0) ? 100 : 3000;
}

/** The jobs that the address's `search` finds. With a `minion`, only its own, and each links to its run. */
export function JobTable({ minion }: { minion?: string }) {
  const { query, amended } = useQuery();
  const { search, before } = query;
  const history = useRunner('console.jobs', { search, before, minion }, historySchema, freshFor);
  return (
    <Loaded asked={history}>
      {({ jobs, older }) => (
        <>
          {jobs.length > 0 ? (
            <Rows jobs={jobs} minion={minion} />
          ) : (
            <NoJobs isSearch={Boolean(search)} hasOlder={Boolean(older)} />
          )}
          {(before ?? older) && (
            <Pager
              back={['Newest', before !== undefined && amended({ before: undefined })]}
              on={['Older', older !== undefined && amended({ before: older })]}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

function NoJobs({ isSearch, hasOlder }: { isSearch: boolean; hasOlder: boolean }) {
  if (hasOlder) return <Empty title="No job matches so far">There are older jobs to search.</Empty>;
  if (isSearch)
    return <Empty title="No job matches">Try a function, an argument, a target, a user or a job’s id.</Empty>;
  return <Empty title="No jobs yet">A job shows here as soon as it starts, if you may see it.</Empty>;
}

function Rows({ jobs, minion }: { jobs: History['jobs']; minion: string | undefined }) {
  return (
    <div class="card scrolls">
      <table>
        <thead>
          <tr>
            <th>Job</th>
            {!minion && <th>Target</th>}
            <th>Outcome</th>
            <th>Started by</th>
            <th class="end">When</th>
          </tr>
        </thead>
        <tbody>
          {jobs.map((job) => (
            <tr key={job.jid}>
              <td class="clipped">
                <a href={addressOf(['jobs', job.jid, ...(minion ? [minion] : [])])} title={commandOf(job)}>
                  <strong>{job.fun}</strong> <code class="quiet">{job.args}</code>
                </a>
              </td>
              {!minion && (
                <td class="clipped narrow" title={job.target}>
                  <code>{job.target}</code>
                </td>
              )}
              <td>
                <span class="badges">
                  {failuresFirst(job.tally).map(({ outcome, count }) => (
                    <Badge key={outcome} outcome={outcome} count={minion ? undefined : count} />
                  ))}
                  {job.unread > 0 && <span class="quiet">reading {counted(job.unread, 'return')}…</span>}
                </span>
              </td>
              <td class="clipped narrow">{job.startedBy ?? job.user}</td>
              <td class="end quiet">
                <Ago time={job.startedAt} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function commandOf({ fun, args }: JobHeading): string {
  return `${fun} ${args}`.trim();
}
