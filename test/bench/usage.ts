import fs from 'node:fs';

const TICKS_A_SECOND = 100;

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** What a process and its living children have used. Linux only. */
export function usageOf(pid: number | undefined): { cpuSeconds: number; peakMegabytes: number } {
  const read = (file: string) => fs.readFileSync(`/proc/${String(pid)}/${file}`, 'latin1');
  // Its own user and system time, and those of its children that have ended.
  const ticks = read('stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(11, 15);
  const usage = {
    cpuSeconds: ticks.reduce((sum, each) => sum + Number(each), 0) / TICKS_A_SECOND,
    peakMegabytes: Number(/^VmHWM:\s+(\d+)/m.exec(read('status'))?.[1] ?? 0) / 1024,
  };
  for (const child of read(`task/${String(pid)}/children`)
    .split(' ')
    .filter(Boolean)) {
    const { cpuSeconds, peakMegabytes } = usageOf(Number(child));
    usage.cpuSeconds += cpuSeconds;
    usage.peakMegabytes += peakMegabytes;
  }
  return usage;
}
