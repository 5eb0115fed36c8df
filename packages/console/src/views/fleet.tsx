import { useMemo } from 'preact/hooks';
import { addressOf, useQuery } from '../addresses';
import { fleetSchema, highstatesSchema, type FleetMember, type Highstate } from '../answers';
import { useRunner } from '../asking';
import { Empty, Fault, Loaded, Loading } from '../parts/notices';
import { Badge, Presence, toneOf } from '../parts/outcomes';
import { Ago, Choices, Page } from '../parts/page';
import { usePage } from '../parts/paging';
import { TargetBox, TargetFault, useMatches } from '../parts/target';
import { counted, figure, inNaturalOrder } from '../words';

/** The highstate is undefined while it is not known whether there was one. */
type Row = FleetMember & { readonly highstate: Highstate | null | undefined };

const FILTERS = [
  { value: undefined, label: 'All', keeps: () => true },
  { value: 'connected', label: 'Connected', keeps: (row: Row) => row.isConnected },
  { value: 'away', label: 'Not connected', keeps: (row: Row) => !row.isConnected },
  {
    value: 'failed',
    label: 'Highstate failed',
    keeps: ({ highstate }: Row) => highstate && toneOf(highstate.outcome) === 'bad',
  },
];

export function FleetView() {
  const { show } = useQuery().query;
  const fleet = useRunner('console.fleet', {}, fleetSchema, () => 5000);
  const highstates = useRunner('console.highstates', {}, highstatesSchema, () => 10_000);
  const matches = useMatches();

  const everyone = useMemo(() => {
    const last = highstates.answer && new Map(highstates.answer.map((each) => [each.minion, each]));
    const rows = (fleet.answer ?? []).map((member) => ({
      ...member,
      highstate: last && (last.get(member.id) ?? null),
    }));
    return rows.sort((a, b) => inNaturalOrder(a.id, b.id));
  }, [fleet.answer, highstates.answer]);
  const ids = matches.answer && new Set(matches.answer.minions);
  const matched = ids ? everyone.filter(({ id }) => ids.has(id)) : everyone;
  const filters = FILTERS.map(({ keeps, ...filter }) => ({ ...filter, rows: matched.filter(keeps) }));
  const { rows, pager } = usePage(filters.find(({ value }) => value === show)?.rows ?? matched);

  // Until the highstates have come, to say that none failed would be a guess.
  const isKnown = (filter: string | undefined) => fleet.answer && (filter !== 'failed' || highstates.answer);
  const nobody = isKnown(show) ? (
    <NoMembers known={everyone.length} matched={matched.length} />
  ) : (
    !highstates.fault && <Loading />
  );

  const total = counted(everyone.length, 'minion');
  return (
    <Page
      title="Fleet"
      beside={
        <span class="quiet" role="status">
          {fleet.answer && (ids ? `${figure(matched.length)} of ${total}` : total)}
        </span>
      }
      actions={
        <a class="button" href={addressOf(['run'], { target: matches.target || '*' })}>
          Dry run…
        </a>
      }
    >
      <div class="toolbar">
        <TargetBox matches={matches} />
        <Choices
          name="show"
          label="Show"
          choices={filters.map((filter) => ({
            ...filter,
            count: isKnown(filter.value) ? filter.rows.length : undefined,
          }))}
        />
      </div>
      {!fleet.fault && <TargetFault matches={matches} />}
      {!fleet.fault && <Fault fault={highstates.fault} />}
      <Loaded asked={fleet}>{() => (rows.length > 0 ? <Members rows={rows} /> : nobody)}</Loaded>
      {pager}
    </Page>
  );
}

function NoMembers({ known, matched }: { known: number; matched: number }) {
  if (matched > 0) return <Empty title="No minion is in this state" />;
  return known === 0 ? (
    <Empty title="No minions yet">
      A minion shows here once <a href={addressOf(['keys'])}>its key</a> is accepted, if you have a right to it.
    </Empty>
  ) : (
    <Empty title="No minion matches">
      A glob must match the whole id, as <code>web*</code> does.
    </Empty>
  );
}

function Members({ rows }: { rows: readonly Row[] }) {
  return (
    <div class="card scrolls">
      <table>
        <thead>
          <tr>
            <th>Minion</th>
            <th>Status</th>
            <th>System</th>
            <th>Address</th>
            <th>Brine</th>
            <th>Last highstate</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ id, isConnected, system, address, release, highstate }) => (
            <tr key={id}>
              <td class="clipped">
                <a href={addressOf(['fleet', id])}>
                  <strong>{id}</strong>
                </a>
              </td>
              <td>
                <Presence isConnected={isConnected} />
              </td>
              <td class="clipped narrow">{system}</td>
              <td class="clipped narrow">
                <code>{address}</code>
              </td>
              <td class="clipped narrow quiet">{release}</td>
              <td>
                {highstate ? (
                  <LastHighstate {...highstate} />
                ) : (
                  <span class="quiet">{highstate === null ? 'none on record' : '…'}</span>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function LastHighstate({ minion, jid, startedAt, outcome, changed, failed }: Highstate) {
  const states = outcome === 'changed' ? changed : failed;
  return (
    <a class="badges" href={addressOf(['jobs', jid, minion])}>
      <Badge outcome={outcome} />
      <span class="quiet">
        {states > 0 && `${counted(states, 'state')}, `}
        <Ago time={startedAt} />
      </span>
    </a>
  );
}
