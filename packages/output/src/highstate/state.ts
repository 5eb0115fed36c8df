import { str, type Value } from '@brine/core';
import { RULE, writeNested } from '../nested';
import type { StateOutput } from '../options';
import type { Color, Page } from '../page';
import { printableLine, printableLines } from '../printable';
import type { StateReport } from './report';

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

export function writeState(page: Page, state: StateReport, stateOutput: StateOutput): void {
  const shown = stateOutput.endsWith('_id') ? { ...state, name: state.id } : state;
  if (takesBlock(state, stateOutput)) writeBlock(page, shown);
  else writeLine(page, shown);
  if (state.warnings.length > 0) writeField(page, 'boldRed', 'Warnings', state.warnings.join('\n'));
}

function takesBlock(state: StateReport, stateOutput: StateOutput): boolean {
  if (stateOutput.startsWith('mixed')) return failsOrWould(state);
  if (stateOutput.startsWith('changes')) return state.outcome !== 'clean';
  return stateOutput.startsWith('full');
}

function writeBlock(page: Page, state: StateReport): void {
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
  if (changes !== undefined || predictedChanges === undefined) writeChanges(page, color, 'Changes', changes);
  if (predictedChanges !== undefined) writeChanges(page, color, 'Would change', predictedChanges);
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

function writeChanges(page: Page, color: Color, label: string, changes: Value | undefined): void {
  page.line(color, `${label.padStart(LABEL_WIDTH)}:   `);
  if (changes !== undefined) writeNested(page, changes, VALUE_MARGIN);
}

function failsOrWould({ outcome, doubt }: StateReport): boolean {
  return outcome === 'failed' || doubt === 'would fail';
}

function durationText({ duration }: StateReport): string {
  return duration === undefined ? '' : `${str(duration)} ms`;
}
