import type { Color, Page } from '../page';
import { magnitude, type StateReport } from './report';

/** The counts under a run. As in Salt, a state that would change is among those that succeeded. */
export function writeSummary(page: Page, minion: string, states: readonly StateReport[]): void {
  const failed = states.filter(({ outcome }) => outcome === 'failed').length;
  const warned = states.filter(({ warnings }) => warnings.length > 0).length;
  const succeeded = states.length - failed;
  const width = 'Succeeded: '.length + (states.length === 0 ? 0 : String(Math.max(succeeded, failed, warned)).length);
  const tally = (label: string, count: number): string =>
    `${label}: ${String(count).padStart(width - label.length - 2)}`;

  page.blankLine();
  page.line('cyan', `Summary for ${minion}`);
  page.line('cyan', '-'.repeat(width));
  page.line('green', tally('Succeeded', succeeded), changeCounts(page, states));
  page.line(failed > 0 ? 'red' : 'cyan', tally('Failed', failed));
  if (warned > 0) page.line('boldRed', tally('Warnings', warned));
  page.line('cyan', '-'.repeat(width));
  page.line('cyan', `Total states run: ${String(states.length).padStart(width - 7)}`);
  const [amount, unit] = runTime(states);
  page.line('cyan', `Total run time: ${amount.toFixed(3).padStart(width - 5)} ${unit}`);
}

function changeCounts(page: Page, states: readonly StateReport[]): string {
  const count = (color: Color, label: string, holds: (state: StateReport) => boolean): string[] => {
    const { length } = states.filter(holds);
    return length === 0 ? [] : [page.paint(color, `${label}=${length}`)];
  };
  const counts = [
    ...count('green', 'changed', ({ changes }) => changes !== undefined),
    ...count('boldYellow', 'would change', ({ outcome }) => outcome === 'pending'),
    ...count('red', 'would then fail', ({ doubt }) => doubt === 'would fail'),
    ...count('boldYellow', 'uncertain', ({ doubt }) => doubt === 'uncertain'),
  ];
  return counts.length === 0 ? '' : ` (${counts.join(', ')})`;
}

/** States that ran side by side count as the longest of them. */
function runTime(states: readonly StateReport[]): [number, 'ms' | 's'] {
  let [inTurn, sideBySide] = [0, 0];
  for (const { duration, isParallel } of states) {
    if (isParallel) sideBySide = Math.max(sideBySide, magnitude(duration));
    else inTurn += magnitude(duration);
  }
  const total = inTurn + sideBySide;
  return total > 999 ? [total / 1000, 's'] : [total, 'ms'];
}
