import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import type { Fleet } from '../support/fleet';
import { MINION, withFleet } from './fleets';
import { allSucceeded, type Row } from './measure';

const MEGABYTE = 2 ** 20;
const SIZES = [1, 128, 1024];
const DAEMONS = ['master', MINION];

const files = {
  'salt/copy.sls': `copy:
  file.managed:
    - name: {{ pillar.folder }}/copy
    - source: salt://payload
`,
};

/** The most that a process has held at once, as the kernel counts it. Linux only. */
function peakMegabytes(pid: number | undefined): number {
  return Number(/^VmHWM:\s+(\d+) kB/m.exec(fs.readFileSync(`/proc/${String(pid)}/status`, 'latin1'))?.[1]) / 1024;
}

/** The first run serves and writes the file, and the second hashes the copy. */
async function peaksFor(megabytes: number, fleet: Fleet): Promise<number[]> {
  const block = randomBytes(MEGABYTE);
  for (let written = 0; written < megabytes; written++) fs.appendFileSync(fleet.path('salt/payload'), block);
  const pillar = `pillar=${JSON.stringify({ folder: fleet.folder })}`;
  for (const changes of ['"diff": "New file"', '"changes": {}']) {
    const { stdout, stderr } = await fleet.salt('--out=json', MINION, 'state.apply', 'copy', pillar);
    if (!allSucceeded(1)(stdout) || !stdout.includes(changes)) throw new Error(`the copy failed:\n${stdout}${stderr}`);
  }
  if (fs.statSync(fleet.path('copy')).size !== megabytes * MEGABYTE) throw new Error('the copy has another size');
  return DAEMONS.map((name) => peakMegabytes(fleet.daemon(name).pid));
}

export async function largeFile(): Promise<Row[]> {
  const peaks: number[][] = [];
  for (const megabytes of SIZES) peaks.push(await withFleet({ files }, (fleet) => peaksFor(megabytes, fleet)));
  return DAEMONS.flatMap((name, index) => {
    const [small = NaN, medium = NaN, large = NaN] = peaks.map((each) => each[index]);
    const row = (beside: string, other: number, atMost: number): Row => ({
      work: `Peak memory of the ${name === MINION ? 'minion' : name}: a 1 GB file / a ${beside} file`,
      figures: `${large.toFixed(0)} MB / ${other.toFixed(0)} MB`,
      value: large / other,
      unit: '×',
      bound: { atMost },
    });
    return [row('1 MB', small, 2), row('128 MB', medium, 1.25)];
  });
}
