import fs from 'node:fs';
import type { Finished } from '../support/programs';

/** One line of the report: two figures from the same run and their ratio, or one figure alone. */
export interface Row {
  readonly work: string;
  readonly figures: string;
  readonly value: number;
  readonly unit: '×' | 'MB' | 's' | 'µs' | 'trips' | 'statements';
  readonly bound?: { readonly atMost: number } | { readonly atLeast: number };
}

export interface Timed {
  readonly run: () => Promise<Finished>;
  /** Whether the command printed the right answer. */
  readonly isRight: (stdout: string) => boolean;
  /** Done before each run, outside the clock. */
  readonly prepare?: () => void | Promise<void>;
}

/** The median wall time of each command in milliseconds, after one warm-up. They take turns, so drift hits all alike. */
export async function medianTimes(rounds: number, ...commands: Timed[]): Promise<number[]> {
  const samples = commands.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, command] of commands.entries()) {
      const elapsed = await timeOnce(command);
      if (round > 0) samples[index]?.push(elapsed);
    }
  }
  return samples.map((times) => times.sort((a, b) => a - b)[times.length >> 1] ?? NaN);
}

async function timeOnce({ run, isRight, prepare }: Timed): Promise<number> {
  await prepare?.();
  const start = performance.now();
  const { code, stdout, stderr } = await run();
  const elapsed = performance.now() - start;
  if (code === 0 && isRight(stdout)) return elapsed;
  throw new Error(
    `a timed command exited with ${String(code)} or gave a wrong answer:\n${stdout.slice(0, 1500)}${stderr}`,
  );
}

/** The first command's time over the second's. */
export async function ratioRow(work: string, rounds: number, pair: [Timed, Timed], bound?: Row['bound']): Promise<Row> {
  const [first = NaN, second = NaN] = await medianTimes(rounds, ...pair);
  return timesRow(work, [first, second], bound);
}

export function timesRow(work: string, [first, second]: [number, number], bound?: Row['bound']): Row {
  return { work, figures: `${first.toFixed(0)} ms / ${second.toFixed(0)} ms`, value: first / second, unit: '×', bound };
}

/** The anonymous memory of a process, in MB of 2^20 bytes. Linux only. */
export function anonymousMegabytes(pid: number | undefined): number {
  const status = fs.readFileSync(`/proc/${String(pid)}/status`, 'latin1');
  return Number(/^RssAnon:\s+(\d+) kB/m.exec(status)?.[1]) / 1024;
}

/** The same for a process and its descendants. A page that several of them share counts once. */
export function familyMegabytes(pid: number | undefined): number {
  const folder = `/proc/${String(pid)}`;
  const own = Number(/^Pss_Anon:\s+(\d+) kB/m.exec(fs.readFileSync(`${folder}/smaps_rollup`, 'latin1'))?.[1]) / 1024;
  const children = fs
    .readdirSync(`${folder}/task`)
    .flatMap((thread) => fs.readFileSync(`${folder}/task/${thread}/children`, 'latin1').match(/\d+/g) ?? []);
  return children.reduce((sum, child) => sum + familyMegabytes(Number(child)), own);
}

export function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** Checks the JSON of a state run: so many states, all of which succeeded. */
export function allSucceeded(states: number): (stdout: string) => boolean {
  return (stdout) => occurrences(stdout, '"result": true') === states;
}
