import { OUTCOMES, type Outcome, type RunState, type Tally } from '../answers';
import { figure } from '../words';

type AnyOutcome = Outcome | RunState['outcome'];

/** Each has a shape as well as a colour. */
const MARKS = {
  good: 'M3.5 8.5l3 3 6-7',
  changed: 'M8 3.5l5 8.5H3z',
  pending: 'M8 3.5l5 8.5H3z',
  bad: 'M4 4l8 8M12 4l-8 8',
  absent: 'M4 8h8',
  running: 'M8 3a5 5 0 1 1-5 5',
};

const TONES: Record<AnyOutcome, keyof typeof MARKS> = {
  failed: 'bad',
  'would fail': 'bad',
  interrupted: 'bad',
  killed: 'bad',
  lost: 'bad',
  'not connected': 'absent',
  declined: 'absent',
  'not started': 'absent',
  running: 'running',
  uncertain: 'pending',
  'would change': 'pending',
  changed: 'changed',
  returned: 'good',
  unchanged: 'good',
};

export function toneOf(outcome: AnyOutcome): keyof typeof MARKS {
  return TONES[outcome];
}

export function Mark({ outcome, x, y }: { outcome: AnyOutcome; x?: number; y?: number }) {
  const tone = toneOf(outcome);
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" width={14} height={14} x={x} y={y} aria-hidden="true">
      <path d={MARKS[tone]} />
    </svg>
  );
}

export function Badge({ outcome, count }: { outcome: AnyOutcome; count?: number }) {
  return (
    <span class={`badge ${toneOf(outcome)}`}>
      <Mark outcome={outcome} />
      {count === undefined ? outcome : `${figure(count)} ${outcome}`}
    </span>
  );
}

export function Presence({ isConnected }: { isConnected: boolean }) {
  return (
    <span class={`presence ${isConnected ? 'good' : 'absent'}`}>{isConnected ? 'connected' : 'not connected'}</span>
  );
}

export function failuresFirst(tally: Tally): Tally {
  return tally.toSorted((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
}

export function totalOf(tally: Tally): number {
  return tally.reduce((sum, { count }) => sum + count, 0);
}

/** Even one failure among thousands gets a part that can be seen. */
export function TallyBar({ tally }: { tally: Tally }) {
  const least = totalOf(tally) / 100;
  let end = 0;
  const parts = failuresFirst(tally).map(({ outcome, count }) => {
    const [x, width] = [end, Math.max(count, least)];
    end += width;
    return <rect key={outcome} class={toneOf(outcome)} x={x} width={width} height={1} />;
  });
  return (
    <svg class="tally" viewBox={`0 0 ${end} 1`} preserveAspectRatio="none" aria-hidden="true">
      {parts}
    </svg>
  );
}
