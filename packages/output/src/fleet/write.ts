import { writeNested } from '../nested';
import type { OutputOptions } from '../options';
import { Page, type Color } from '../page';
import { printableLine, printableLines } from '../printable';
import type { FleetGroup, FleetOutcome, FleetState, StateVariant } from './groups';

const MARGIN = '    ';
const MOST_NAMES = 12;

const COLORS: Partial<Record<FleetOutcome | FleetState['outcome'], Color>> = {
  unchanged: 'green',
  returned: 'green',
  clean: 'green',
  changed: 'cyan',
  running: 'cyan',
  'would change': 'boldYellow',
  pending: 'boldYellow',
};

const STATE_WORDS = { clean: 'unchanged', changed: 'changed', pending: 'would change', failed: 'failed' } as const;
const DOUBTS = { 'would fail': ', and then fail', uncertain: ', with a result that cannot be known' } as const;

/** Each group once, and then a line that counts the minions by outcome. */
export function formatFleet(groups: readonly FleetGroup[], options: Pick<OutputOptions, 'color'>): string {
  const page = new Page(options.color);
  const counts = new Map<FleetOutcome, number>();
  for (const { outcome, minions } of groups) counts.set(outcome, (counts.get(outcome) ?? 0) + minions.length);
  writeGroups(page, groups, largestOf(groups));
  const total = groups.reduce((sum, { minions }) => sum + minions.length, 0);
  const tallies = [...counts].map(([outcome, count]) => page.paint(colorOf(outcome), `${count} ${outcome}`));
  page.line('cyan', `${counted(total)}: `, tallies.join(', '));
  return page.text;
}

/** For some of a job's groups, so every minion is named. */
export function formatGroups(groups: readonly FleetGroup[], options: Pick<OutputOptions, 'color'>): string {
  const page = new Page(options.color);
  writeGroups(page, groups);
  return page.text;
}

function writeGroups(page: Page, groups: readonly FleetGroup[], largest?: FleetGroup): void {
  for (const group of groups) {
    writeGroup(page, group, group === largest);
    page.blankLine();
  }
}

function writeGroup(page: Page, { outcome, minions, reason, value, states }: FleetGroup, isLargest: boolean): void {
  const color = colorOf(outcome);
  page.line(color, `${counted(minions.length)} ${outcome}: `, names(minions, isLargest));
  page.indented(MARGIN, () => {
    for (const line of printableLines(reason ?? '')) page.line(color, line);
    if (value !== undefined) writeNested(page, value);
    for (const state of states) writeState(page, state, outcome === 'would fail');
  });
}

function writeState(page: Page, { id, fun, outcome, doubt, variants }: FleetState, isDry: boolean): void {
  const color = doubt === 'would fail' ? 'red' : colorOf(outcome);
  const word = isDry && outcome === 'failed' ? 'would fail' : STATE_WORDS[outcome];
  page.line(color, printableLine(`${id} (${fun}) ${word}${doubt ? DOUBTS[doubt] : ''}`));
  page.indented(MARGIN, () => {
    for (const [index, variant] of variants.entries()) {
      if (variants.length > 1) page.line(color, `on ${names(variant.minions, index === 0)}:`);
      page.indented(variants.length > 1 ? MARGIN : '', () => writeVariant(page, color, variant, id));
    }
  });
}

function writeVariant(page: Page, color: Color, variant: StateVariant, id: string): void {
  const { name, comment, changes, warnings, source } = variant;
  if (name !== id && !comment.includes(name)) page.line(color, `Name: ${printableLine(name)}`);
  for (const line of printableLines(comment.trim())) page.line(color, line);
  if (source !== undefined) page.line(color, `Source: ${printableLine(source)}`);
  if (changes !== undefined) writeNested(page, changes);
  for (const warning of warnings) page.line('boldRed', `Warning: ${printableLine(warning)}`);
}

function largestOf(groups: readonly FleetGroup[]): FleetGroup | undefined {
  return groups.toSorted((a, b) => b.minions.length - a.minions.length)[0];
}

/** Only the largest set is cut short: it is all who are not named elsewhere. */
function names(minions: readonly string[], isLargest: boolean): string {
  const shown = isLargest && minions.length > MOST_NAMES ? minions.slice(0, MOST_NAMES / 2) : minions;
  const rest = shown.length < minions.length ? ` and ${minions.length - shown.length} more` : '';
  return printableLine(shown.join(', ')) + rest;
}

function counted(minions: number): string {
  return `${minions} ${minions === 1 ? 'minion' : 'minions'}`;
}

function colorOf(outcome: keyof typeof COLORS): Color {
  return COLORS[outcome] ?? 'red';
}
