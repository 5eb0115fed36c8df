import { useMemo } from 'preact/hooks';
import { addressOf, useQuery } from '../../addresses';
import { runSchema, type RunAnswer, type RunState } from '../../answers';
import { useRunner } from '../../asking';
import { commandOf } from '../../parts/job-table';
import { Empty, Loaded } from '../../parts/notices';
import { Badge, toneOf } from '../../parts/outcomes';
import { Choices, Page } from '../../parts/page';
import { SearchBox } from '../../parts/search-box';
import { Lines } from '../../parts/text';
import { counted, lasting, moment, sentence } from '../../words';
import { Graph } from './graph';
import { Relations } from './relations';
import { StatePanel } from './state-panel';
import { endOf, Timeline } from './timeline';

const TABS = [{ label: 'Timeline' }, { value: 'graph', label: 'Graph' }];

export function RunView({ jid, minion }: { jid: string; minion: string }) {
  const asked = useRunner('console.run', { jid, minion }, runSchema, (run) =>
    run && ['running', 'not started', 'not connected', 'lost'].includes(run.outcome) ? 1000 : undefined,
  );
  const { answer } = asked;
  return (
    <Page
      title={minion}
      trail={[
        ['Jobs', addressOf(['jobs'])],
        [answer ? commandOf(answer.job) : jid, addressOf(['jobs', jid])],
      ]}
      beside={answer && <Summary run={answer} />}
      actions={
        <a class="button" href={addressOf(['fleet', minion])}>
          Grains and jobs
        </a>
      }
    >
      <Loaded asked={asked}>
        {(run) =>
          run ? (
            <Part run={run} />
          ) : (
            <Empty title="No such run">The job may have been pruned, or had no such minion that you may see.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Summary({ run: { outcome, states, job } }: { run: RunAnswer }) {
  return (
    <>
      <Badge outcome={outcome} />
      <span class="quiet">
        {states.length > 0 && `${counted(states.length, 'state')} in ${lasting(endOf(states))} · `}
        {moment(job.startedAt)}
      </span>
    </>
  );
}

function Part({ run }: { run: RunAnswer }) {
  const { outcome, reason, value, states } = run;
  if (outcome === 'running')
    return <Empty title="Still running">Its states show here when the minion has returned.</Empty>;
  if (value === undefined && states.length === 0) {
    return <Empty title={reason ? 'No return' : 'No state was run'}>{reason && sentence(reason)}</Empty>;
  }
  return (
    <>
      {reason && <p class="notice bad">{sentence(reason)}</p>}
      {value === undefined ? (
        <States run={run} />
      ) : (
        <div class="card entry">
          <Lines text={value} />
        </div>
      )}
    </>
  );
}

function States({ run }: { run: RunAnswer }) {
  const { states, requisites } = run;
  const { query, amend } = useQuery();
  const relations = useMemo(() => new Relations(run), [run]);
  const selected = states[Number(query.state)] ? Number(query.state) : mostTelling(states);
  const view = { states, selected, onSelect: (index: number) => amend({ state: String(index) }) };
  const isGraph = query.tab === 'graph';
  const news = states.filter(isNews).length;
  const filters = [
    { label: 'All', count: states.length },
    { value: 'news', label: 'Changed or failed', count: news },
  ];
  const search = query.search?.toLowerCase() ?? '';
  const isWanted = (state: RunState): boolean =>
    (query.show !== 'news' || isNews(state)) &&
    [state.id, state.fun, state.name, state.source].join(' ').toLowerCase().includes(search);
  return (
    <>
      {!requisites && (
        <p class="notice absent">
          This return does not say what its states required, where they were written or which transforms touched them. A
          minion of the first release sends none of that, nor does an orchestration or a run that was cut short.
        </p>
      )}
      <div class="toolbar">
        <Choices name="tab" label="View" choices={TABS} />
        {!isGraph && <Choices name="show" label="States" choices={filters} />}
        {!isGraph && <SearchBox name="search" label="Find a state" />}
      </div>
      <div class="split">
        {isGraph ? <Graph {...view} relations={relations} /> : <Timeline {...view} isWanted={isWanted} />}
        <StatePanel states={states} selected={selected} relations={relations} />
      </div>
    </>
  );
}

function isNews({ outcome, warnings }: RunState): boolean {
  return outcome !== 'unchanged' || warnings.length > 0;
}

/** The first failure is the likeliest cause of the others. */
function mostTelling(states: readonly RunState[]): number {
  const failure = states.findIndex(({ outcome }) => toneOf(outcome) === 'bad');
  return failure >= 0 ? failure : Math.max(states.findIndex(isNews), 0);
}
