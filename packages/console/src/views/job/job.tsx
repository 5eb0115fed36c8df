import { useState } from 'preact/hooks';
import { addressOf, useQuery } from '../../addresses';
import { jobSchema, type JobAnswer } from '../../answers';
import { useRunner } from '../../asking';
import { commandOf } from '../../parts/job-table';
import { Empty, Loaded } from '../../parts/notices';
import { Badge, failuresFirst, Mark, TallyBar, totalOf } from '../../parts/outcomes';
import { Choices, Facts, Page } from '../../parts/page';
import { SearchBox } from '../../parts/search-box';
import { Steps } from '../../parts/steps';
import { counted, moment } from '../../words';
import { GroupCard } from './group';
import { PlanBar } from './plan-bar';

const FIRST = { groups: 20, forms: 3 };
const GROWTH = 4;

/** Even a job that has ended can gain a late return, or be applied by someone else. */
function freshFor(job: JobAnswer | null): number | undefined {
  if (!job) return undefined;
  if (job.isUnderWay) return 500;
  const mayChange = job.tally.some(({ outcome }) => outcome === 'lost' || outcome === 'not connected');
  return mayChange || job.applicable.length > 0 ? 10_000 : undefined;
}

export function JobView({ jid }: { jid: string }) {
  const { outcome, search } = useQuery().query;
  const [most, setMost] = useState(FIRST);
  const asked = useRunner('console.job', { jid, outcome, search, ...most }, jobSchema, freshFor);
  const { answer } = asked;
  const showMore = (what: keyof typeof FIRST) => () => setMost({ ...most, [what]: most[what] * GROWTH });
  return (
    <Page
      title={answer ? commandOf(answer) : `Job ${jid}`}
      trail={[['Jobs', addressOf(['jobs'])]]}
      beside={answer?.isUnderWay && <Badge outcome="running" />}
      actions={answer?.isDryRun ? <Steps current="Review" /> : answer?.plan && <Steps current="Apply" />}
    >
      <Loaded asked={asked}>
        {(job) =>
          job ? (
            <>
              <Summary job={job} />
              {job.groups.map((group) => (
                <GroupCard key={group.minions[0]} jid={jid} group={group} onMoreForms={showMore('forms')} />
              ))}
              {job.groupCount === 0 && <Empty title="No minion matches" />}
              {job.groupCount > job.groups.length && (
                <button class="more" onClick={showMore('groups')}>
                  Show more of {counted(job.groupCount, 'group')}
                </button>
              )}
              <PlanBar job={job} isFiltered={Boolean(outcome ?? search)} />
            </>
          ) : (
            <Empty title="No such job">It may have been pruned, or you may not see it.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Summary({ job }: { job: JobAnswer }) {
  const { tally, plan, parentJid, revisions } = job;
  const outcomes = failuresFirst(tally).map(({ outcome, count }) => ({
    value: outcome,
    count,
    label: (
      <>
        <Mark outcome={outcome} /> {outcome}
      </>
    ),
  }));
  return (
    <>
      <Facts
        facts={{
          Target: <code title={job.target}>{job.target}</code>,
          'Started by': job.startedBy ? `${job.startedBy}, as ${job.user}` : job.user,
          At: moment(job.startedAt),
          Id: <code>{job.jid}</code>,
          'Applies the dry run': plan && <JobLink jid={plan} />,
          'Part of': parentJid && <JobLink jid={parentJid} />,
          Revisions: revisions.length > 0 && (
            <code title={revisions.map(({ label, text }) => `${label}\n${text}`).join('\n')}>
              {revisions.map(({ text }) => text.replace(/\b([0-9a-f]{10})[0-9a-f]{30,}/g, '$1')).join(', ')}
            </code>
          ),
        }}
      />
      <TallyBar tally={tally} />
      <div class="toolbar">
        <Choices name="outcome" label="Outcome" choices={[{ label: 'All', count: totalOf(tally) }, ...outcomes]} />
        <SearchBox name="search" label="Find a minion" />
      </div>
    </>
  );
}

function JobLink({ jid }: { jid: string }) {
  return (
    <a href={addressOf(['jobs', jid])}>
      <code>{jid}</code>
    </a>
  );
}
