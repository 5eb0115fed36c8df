import fs from 'node:fs';

const TICKS_A_SECOND = 100;

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** What a process and its children have used, of all cores. Linux only. */
export function cpuSeconds(pid: number | undefined): number {
  // User and system time: its own, and that of its children that have ended.
  const ticksOf = (each: string) =>
    read(each, 'stat')
      .replace(/^.*\) /s, '')
      .split(' ')
      .slice(11, 15)
      .map(Number);
  return sum(familyOf(pid).flatMap(ticksOf)) / TICKS_A_SECOND;
}

/** The sum of the peaks of a process and its children, with the files that all of them map (Node itself) counted once. */
export function peakMegabytes(pid: number | undefined): number {
  const field = (name: string) =>
    familyOf(pid).map((each) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(read(each, 'status'))?.[1]) / 1024);
  const files = field('RssFile');
  return sum(field('VmHWM')) - sum(files) + Math.max(...files);
}

function familyOf(pid: number | undefined): string[] {
  return [String(pid), ...(read(String(pid), `task/${String(pid)}/children`).match(/\d+/g) ?? [])];
}

function read(pid: string, file: string): string {
  return fs.readFileSync(`/proc/${pid}/${file}`, 'latin1');
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
