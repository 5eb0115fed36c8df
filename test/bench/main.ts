// Usage: npm run bench [-- SECTION...]. docs/performance.md gives the method.
import os from 'node:os';
import { accounts } from './accounts';
import { age } from './age';
import { api } from './api';
import { besideSalt, firstRun, formula, twentyMinions } from './beside-salt';
import { check, checkFormula } from './check';
import { cluster } from './cluster';
import { webConsole } from './console';
import { delayed } from './delayed';
import { distance } from './distance';
import { git } from './git';
import { growth } from './growth';
import { largeFile } from './large-file';
import type { Row } from './measure';
import { mine } from './mine';
import { otherTools } from './other-tools';
import { processes } from './processes';
import { reactor } from './reactor';
import { scale } from './scale';
import { secrets } from './secrets';
import { startUp } from './start-up';
import { transforms } from './transforms';

/** Each gives its rows, or why it cannot run. */
const SECTIONS = new Map<string, () => Promise<Row[] | string>>([
  ['start-up', startUp],
  ['growth', growth],
  ['accounts', accounts],
  ['delayed', delayed],
  ['transforms', transforms],
  ['secrets', secrets],
  ['git', git],
  ['large-file', largeFile],
  ['scale', scale],
  ['cluster', cluster],
  ['console', webConsole],
  ['distance', distance],
  ['age', age],
  ['mine', mine],
  ['reactor', reactor],
  ['api', api],
  ['processes', processes],
  ['beside-salt', besideSalt],
  ['first-run', firstRun],
  ['twenty-minions', twentyMinions],
  ['other-tools', otherTools],
  ['formula', formula],
  ['check', check],
  ['check-formula', checkFormula],
]);

function verdictOn({ value, bound }: Row): { text: string; isMet: boolean } {
  if (!bound) return { text: '', isMet: true };
  const [isMet, goal] =
    'atMost' in bound
      ? [value <= bound.atMost, `at most ${bound.atMost}`]
      : [value >= bound.atLeast, `at least ${bound.atLeast}`];
  return { text: `${goal}: ${isMet ? 'met' : 'MISSED'}`, isMet };
}

async function main(names: string[]): Promise<void> {
  console.log(
    `Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model ?? 'an unknown CPU'}`,
  );
  for (const name of names) {
    const section = SECTIONS.get(name);
    if (!section) throw new Error(`there is no section '${name}', only ${[...SECTIONS.keys()].join(', ')}`);
    const rows = await section();
    if (typeof rows === 'string') console.log(`${name} was skipped: ${rows}`);
    else rows.forEach(print);
  }
}

function print(row: Row): void {
  const { text, isMet } = verdictOn(row);
  const value = `${row.value.toFixed(['trips', 'statements'].includes(row.unit) ? 0 : row.value < 10 ? 2 : 1)} ${row.unit}`;
  console.log(`${row.work.padEnd(68)} ${row.figures.padStart(20)} ${value.padStart(9)}  ${text}`);
  if (!isMet) process.exitCode = 1;
}

const chosen = process.argv.slice(2);
main(chosen.length > 0 ? chosen : [...SECTIONS.keys()]).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
