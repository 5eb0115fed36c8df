import { isDict, isList, str, type Value } from '@brine/core';
import { RULE, writeNested } from '../nested';
import type { OutputOptions } from '../options';
import type { Color, Page } from '../page';
import { printableLine, printableLines } from '../printable';
import { isOrchestration, readRun, type StateReport } from './report';
import { writeState } from './state';
import { writeSummary } from './summary';

const DELAYED_MARGIN = '    ';
const DEEPEST_MARGIN = 6;

/** Each minion's state run, or the errors that kept it from starting. Any other value is shown nested. */
export function writeHighstate(page: Page, data: Value, options: OutputOptions): void {
  if (!isDict(data)) {
    writeNested(page, data);
    return;
  }
  if (isOrchestration(data)) {
    writeOrchestration(page, data, options);
    return;
  }
  for (const [id, value] of data) {
    const minion = printableLine(str(id));
    const states = readRun(value);
    if (states) writeRun(page, minion, states, options);
    else if (isErrorList(value)) writeCompileErrors(page, minion, value);
    else if (isOrchestration(value)) {
      page.line('cyan', minion, ':');
      page.indented(DELAYED_MARGIN, () => writeOrchestration(page, value, options));
    } else writeNested(page, new Map([[id, value]]));
  }
}

function writeOrchestration(page: Page, value: Value, options: OutputOptions): void {
  const field = (name: string): Value => (isDict(value) ? (value.get(name) ?? '') : '');
  writeHighstate(page, field('data'), options);
  if (field('error') !== '') page.line('boldRed', printableLine(str(field('error'))));
}

function writeRun(page: Page, minion: string, states: StateReport[], options: OutputOptions): void {
  page.line(headingColor(states), `${minion}:`);
  const depths = depthsOf(states);
  for (const state of options.stateVerbose ? states : newsAmong(states)) {
    const margin = DELAYED_MARGIN.repeat(Math.min(depths.get(state.key) ?? 0, DEEPEST_MARGIN));
    page.indented(margin, () =>
      writeState(page, state, options.stateOutput, (runs) => writeHighstate(page, runs, options)),
    );
  }
  writeSummary(page, minion, states);
}

/** How many callers each state stands under. A caller always comes before its delayed states. */
function depthsOf(states: readonly StateReport[]): Map<string | undefined, number> {
  const depths = new Map<string | undefined, number>();
  for (const { key, parent } of states) depths.set(key, (depths.get(parent) ?? -1) + 1);
  return depths;
}

/** The states that had something to do or say, with the callers that they stand under. */
function newsAmong(states: readonly StateReport[]): StateReport[] {
  const callers = new Set<string | undefined>();
  const news = states.toReversed().filter(({ key, parent, outcome, warnings }) => {
    const isNews = outcome !== 'clean' || warnings.length > 0 || callers.has(key);
    if (isNews) callers.add(parent);
    return isNews;
  });
  return news.reverse();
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
