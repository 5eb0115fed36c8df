import { isDict, isList, str, type Value } from '@brine/core';
import { RULE, writeNested } from '../nested';
import type { OutputOptions } from '../options';
import type { Color, Page } from '../page';
import { printableLine, printableLines } from '../printable';
import { readRun, type StateReport } from './report';
import { writeState } from './state';
import { writeSummary } from './summary';

/** Each minion's state run, or the errors that kept it from starting. Any other value is shown nested. */
export function writeHighstate(page: Page, data: Value, options: OutputOptions): void {
  if (!isDict(data)) {
    writeNested(page, data);
    return;
  }
  for (const [id, value] of data) {
    const minion = printableLine(str(id));
    const states = readRun(value);
    if (states) writeRun(page, minion, states, options);
    else if (isErrorList(value)) writeCompileErrors(page, minion, value);
    else writeNested(page, new Map([[id, value]]));
  }
}

function writeRun(page: Page, minion: string, states: StateReport[], options: OutputOptions): void {
  page.line(headingColor(states), `${minion}:`);
  for (const state of states) {
    const isNews = state.outcome !== 'clean' || state.warnings.length > 0;
    if (isNews || options.stateVerbose) writeState(page, state, options.stateOutput);
  }
  writeSummary(page, minion, states);
}

function headingColor(states: StateReport[]): Color {
  if (states.some(({ outcome }) => outcome === 'failed')) return 'red';
  return states.some(({ outcome }) => outcome === 'pending') ? 'boldYellow' : 'green';
}

function writeCompileErrors(page: Page, minion: string, errors: string[]): void {
  page.line('boldRed', `${minion}:`);
  page.line('boldRed', '    Data failed to compile:');
  for (const error of errors) {
    page.line('boldRed', RULE);
    for (const line of printableLines(error)) page.line('boldRed', `    ${line}`);
  }
}

function isErrorList(value: Value): value is string[] {
  return isList(value) && value.length > 0 && value.every((item) => typeof item === 'string');
}
