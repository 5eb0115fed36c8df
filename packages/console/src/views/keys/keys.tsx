import { useState } from 'preact/hooks';
import { useQuery } from '../../addresses';
import { useApi } from '../../api';
import { useAnswer } from '../../asking';
import { Empty, Loaded } from '../../parts/notices';
import { Choices, Page } from '../../parts/page';
import { usePage } from '../../parts/paging';
import { SearchBox } from '../../parts/search-box';
import { counted } from '../../words';
import { Confirmation, type Intent } from './confirmation';
import { identityOf, listKeys, SECTIONS, type Key } from './key-ring';

export function KeysView() {
  const api = useApi();
  const { state, search = '' } = useQuery().query;
  const asked = useAnswer(
    'keys',
    (signal) => listKeys(api, signal),
    () => 5000,
  );
  const [intent, setIntent] = useState<Intent>();
  const [news, setNews] = useState('');

  const all = asked.answer ?? [];
  const found = all.filter(({ id, fingerprint }) =>
    `${id} ${fingerprint}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const having = (wanted: string | undefined) => found.filter(({ section }) => !wanted || section.state === wanted);
  const { rows, pager } = usePage(having(state));
  const pending = rows.filter(({ section }) => section.state === 'pending');
  const choices = [{ state: undefined, label: 'All' }, ...SECTIONS].map(({ state: value, label }) => ({
    value,
    label,
    count: asked.answer && having(value).length,
  }));

  function onDone({ action, keys }: Intent): void {
    setNews(`${action.replace(/e?$/, 'ed')} ${counted(keys.length, 'key')}`);
    asked.askAgain();
  }

  return (
    <Page
      title="Keys"
      beside={
        <span class="quiet" role="status">
          {news}
        </span>
      }
      actions={
        pending.length > 1 && (
          <button onClick={() => setIntent({ action: 'Accept', keys: pending })}>
            Accept {pending.length} pending…
          </button>
        )
      }
    >
      <div class="toolbar">
        <SearchBox name="search" label="Search keys" placeholder="Search by id or fingerprint" />
        <Choices name="state" label="State" choices={choices} />
      </div>
      <Loaded asked={asked}>
        {() => {
          if (rows.length > 0) return <Rows keys={rows} onIntent={setIntent} />;
          if (all.length > 0) return <Empty title="No key matches" />;
          return <Empty title="No keys yet">A minion sends its key when it first reaches this master.</Empty>;
        }}
      </Loaded>
      {pager}
      {intent && <Confirmation {...intent} onDone={() => onDone(intent)} onClose={() => setIntent(undefined)} />}
    </Page>
  );
}

function Rows({ keys, onIntent }: { keys: readonly Key[]; onIntent: (intent: Intent) => void }) {
  return (
    <div class="card scrolls">
      <table>
        <thead>
          <tr>
            <th>Minion</th>
            <th>State</th>
            <th>Fingerprint</th>
            <th>
              <span class="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {keys.map((key) => (
            <tr key={identityOf(key)}>
              <td class="clipped">
                <strong title={key.id}>{key.id}</strong>
              </td>
              <td>
                <span class={`badge ${key.section.tone}`}>{key.section.state}</span>
              </td>
              <td class="fingerprint">
                <code>{key.fingerprint}</code>
              </td>
              <td class="end">
                {key.section.actions.map((action) => (
                  <button
                    key={action}
                    class="plain"
                    aria-label={`${action} ${key.id}`}
                    onClick={() => onIntent({ action, keys: [key] })}
                  >
                    {action}
                  </button>
                ))}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
