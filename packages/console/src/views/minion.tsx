import { addressOf, useQuery } from '../addresses';
import { minionSchema, type Field } from '../answers';
import { useRunner } from '../asking';
import { JobTable } from '../parts/job-table';
import { Empty, Loaded } from '../parts/notices';
import { Presence } from '../parts/outcomes';
import { Choices, Page } from '../parts/page';
import { SearchBox } from '../parts/search-box';
import { Fields } from '../parts/text';

const TABS = [{ label: 'Grains' }, { value: 'jobs', label: 'Jobs' }];

export function MinionView({ minion }: { minion: string }) {
  const { tab, search = '' } = useQuery().query;
  const asked = useRunner('console.minion', { minion }, minionSchema, () => 5000);
  const { answer } = asked;
  return (
    <Page
      title={minion}
      trail={[['Fleet', addressOf(['fleet'])]]}
      beside={answer && <Presence isConnected={answer.isConnected} />}
      actions={
        answer && (
          <a class="button" href={addressOf(['run'], { target: minion })}>
            Dry run…
          </a>
        )
      }
    >
      <Loaded asked={asked}>
        {(known) =>
          known ? (
            <>
              <div class="toolbar">
                <SearchBox name="search" label={tab === 'jobs' ? 'Search jobs' : 'Search grains'} />
                <Choices name="tab" label="Show" choices={TABS} />
              </div>
              {tab === 'jobs' ? <JobTable minion={minion} /> : <Grains grains={known.grains} search={search} />}
            </>
          ) : (
            <Empty title="No such minion">Its key is not accepted, or you have no right to it.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Grains({ grains, search }: { grains: readonly Field[]; search: string }) {
  const found = grains.filter(({ label, text }) => `${label} ${text}`.toLowerCase().includes(search.toLowerCase()));
  if (grains.length === 0) return <Empty title="No grains yet">A minion sends them when it first connects.</Empty>;
  if (found.length === 0) return <Empty title="No grain matches" />;
  return (
    <div class="card grains">
      <Fields fields={found} />
    </div>
  );
}
