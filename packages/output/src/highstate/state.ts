import { isDict, str, type Value } from '@brine/core';
import { RULE, writeNested } from '../nested';
import type { StateOutput } from '../options';
import type { Color, Page } from '../page';
import { printableLine, printableLines } from '../printable';
import { isOrchestration, type StateReport } from './report';

const OUTCOMES = {
  clean: { color: 'green', result: 'True', word: 'Clean' },
  changed: { color: 'cyan', result: 'True', word: 'Changed' },
  failed: { color: 'red', result: 'False', word: 'Failed' },
  pending: { color: 'boldYellow', result: 'None', word: 'Differs' },
} as const;

const DOUBTS = {
  'would fail': 'A real run would make these changes and then fail',
  uncertain: 'Whether a real run would succeed cannot be known',
} as const;

const LABEL_WIDTH = 12;
const VALUE_MARGIN = ' '.repeat(LABEL_WIDTH + ': '.length);

/** Writes the state runs that a step of an orchestration holds. */
type RunWriter = (runs: Value) => void;

export function writeState(page: Page, state: StateReport, stateOutput: StateOutput, writeRuns: RunWriter): void {
  const shown = stateOutput.endsWith('_id') ? { ...state, name: state.id } : state;
  if (takesBlock(state, stateOutput)) writeBlock(page, shown, writeRuns);
  else {
    writeLine(page, shown);
    const runs = runsIn(state.predictedChanges ?? state.changes);
    if (runs !== undefined) page.indented('    ', () => writeRuns(runs));
  }
  if (state.warnings.length > 0) writeField(page, 'boldRed', 'Warnings', state.warnings.join('\n'));
}

function takesBlock(state: StateReport, stateOutput: StateOutput): boolean {
  if (stateOutput.startsWith('mixed')) return failsOrWould(state);
  if (stateOutput.startsWith('changes')) return state.outcome !== 'clean';
  return stateOutput.startsWith('full');
}

function writeBlock(page: Page, state: StateReport, writeRuns: RunWriter): void {
  const { color, result } = OUTCOMES[state.outcome];
  const field = (label: string, text: string): void => writeField(page, color, label, text);
  page.line(color, RULE);
  field('ID', state.id);
  field('Function', state.fun);
  if (state.name !== state.id) field('Name', state.name);
  if (state.source !== undefined && failsOrWould(state)) field('Source', state.source);
  field('Result', result);
  if (state.doubt) writeField(page, state.doubt === 'would fail' ? 'red' : color, 'Prediction', DOUBTS[state.doubt]);
  field('Comment', state.comment.trim());
  if (state.started !== undefined) {
    field('Started', state.started);
    field('Duration', durationText(state));
  }
  const { changes, predictedChanges } = state;
  const writeChanges = (label: string, value: Value | undefined): void => {
    page.line(color, `${label.padStart(LABEL_WIDTH)}:   `);
    const runs = runsIn(value);
    if (runs !== undefined) page.indented(VALUE_MARGIN, () => writeRuns(runs));
    else if (value !== undefined) writeNested(page, value, VALUE_MARGIN);
  };
  if (changes !== undefined || predictedChanges === undefined) writeChanges('Changes', changes);
  if (predictedChanges !== undefined) writeChanges('Would change', predictedChanges);
}

function writeLine(page: Page, state: StateReport): void {
  const { color, word } = OUTCOMES[state.outcome];
  const parts = [`Name: ${state.name}`, `Function: ${state.fun}`, `Result: ${word}`];
  if (state.started !== undefined) parts.push(`Started: ${state.started}`, `Duration: ${durationText(state)}`);
  if (state.doubt) parts.push(`Prediction: ${state.doubt}`);
  if (state.source !== undefined && failsOrWould(state)) parts.push(`Source: ${state.source}`);
  page.line(color, `  ${printableLine(parts.join(' - '))}`);
}

function writeField(page: Page, color: Color, label: string, text: string): void {
  const [first = '', ...rest] = printableLines(text);
  page.line(color, `${label.padStart(LABEL_WIDTH)}: ${first}`);
  for (const line of rest) page.line(color, VALUE_MARGIN + line);
}

/** The minions' runs in the changes of `salt.state`, or the inner orchestration in those of `salt.runner`. */
function runsIn(changes: Value | undefined): Value | undefined {
  if (changes === undefined || !isDict(changes)) return undefined;
  if (changes.size === 2 && changes.get('out') === 'highstate') return changes.get('ret');
  const returned = changes.get('return') ?? null;
  return changes.size === 1 && isOrchestration(returned) ? returned : undefined;
}

function failsOrWould({ outcome, doubt }: StateReport): boolean {
  return outcome === 'failed' || doubt === 'would fail';
}

function durationText({ duration }: StateReport): string {
  return duration === undefined ? '' : `${str(duration)} ms`;
}
