import type { RunState } from '../../answers';
import { Empty } from '../../parts/notices';
import { Mark, toneOf } from '../../parts/outcomes';
import { figure, lasting, shortened } from '../../words';
import { optionOf, useListBox, type Selection } from './selection';

const ROWS_AT_ONCE = 300;
const LONGEST_ID = 38;
const DEEPEST_MARGIN = 6;
/** In percent. The quickest state still shows. */
const NARROWEST_BAR = 0.7;

export function endOf(states: readonly RunState[]): number {
  return states.reduce((end, { start, duration }) => Math.max(end, start + duration), 0);
}

/** The wanted states in the order in which they began. A delayed one stands under its caller, wanted or not. */
export function Timeline({ isWanted, ...selection }: Selection & { isWanted: (state: RunState) => boolean }) {
  const { states, selected } = selection;
  const order = withCallers(states, isWanted);
  const box = useListBox(order, selection);
  if (order.length === 0) return <Empty title="No state matches" />;

  const first = Math.floor(Math.max(order.indexOf(selected), 0) / ROWS_AT_ONCE) * ROWS_AT_ONCE;
  const shown = new Set(order.slice(first, first + ROWS_AT_ONCE));
  const leap = (label: string, to: number | undefined) => (
    <button class="plain" disabled={to === undefined} onClick={() => selection.onSelect(to ?? selected)}>
      {label}
    </button>
  );
  const end = endOf(states) || 1;
  const depths: number[] = [];
  const rows = states.map((state, index) => {
    const { id, fun, outcome, caller, start, duration } = state;
    const depth = (depths[index] = caller === undefined ? 0 : (depths[caller] ?? 0) + 1);
    if (!shown.has(index)) return null;
    const width = Math.max((duration / end) * 100, NARROWEST_BAR);
    return (
      <div key={index} class="row" {...optionOf(index, selection)}>
        <span class="label">
          {Array.from({ length: Math.min(depth, DEEPEST_MARGIN) }, () => (
            <span class="margin" />
          ))}
          <Mark outcome={outcome} />
          <span class="id" title={id}>
            {shortened(id, LONGEST_ID)}
          </span>
          <code class="quiet">{fun}</code>
          <span class="unseen">{depth > 0 ? `${outcome}, delayed` : outcome}</span>
        </span>
        <svg class={`bar ${toneOf(outcome)}`} aria-hidden="true">
          <rect x={`${Math.min((start / end) * 100, 100 - width)}%`} y={11} width={`${width}%`} height={10} rx={2} />
        </svg>
        <span class="end quiet">{lasting(duration)}</span>
      </div>
    );
  });
  return (
    <div class="card timeline">
      <div class="row scale" aria-hidden="true">
        <span>State</span>
        <span class="ticks">
          <span>0</span>
          <span>{lasting(end / 2)}</span>
          <span>{lasting(end)}</span>
        </span>
        <span class="end">Took</span>
      </div>
      <div class="rows" aria-label="Timeline" {...box}>
        {rows}
      </div>
      {order.length > ROWS_AT_ONCE && (
        <footer>
          <span class="quiet">
            {figure(first + 1)} to {figure(first + shown.size)} of {figure(order.length)}
          </span>
          {leap('Earlier', order[first - ROWS_AT_ONCE])}
          {leap('Later', order[first + ROWS_AT_ONCE])}
        </footer>
      )}
    </div>
  );
}

function withCallers(states: readonly RunState[], isWanted: (state: RunState) => boolean): number[] {
  const callers = new Set<number | undefined>();
  const kept: number[] = [];
  for (const [index, state] of [...states.entries()].reverse()) {
    if (!isWanted(state) && !callers.has(index)) continue;
    kept.push(index);
    callers.add(state.caller);
  }
  return kept.reverse();
}
