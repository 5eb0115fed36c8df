import { spawnSync } from 'node:child_process';
import { describe } from '@jest/globals';

/** Tests that need these programs, or are skipped with the reason. In CI a skip is a failure. */
export function describeNeeding(programs: readonly string[], title: string, body: () => void): void {
  const missing = programs.filter((program) => spawnSync('sh', ['-c', 'command -v "$0"', program]).status !== 0);
  const reason = missing.length > 0 && `needs ${missing.join(' and ')}`;
  if (reason && process.env.CI === 'true') throw new Error(`in CI no test may be skipped, and this one ${reason}`);
  (reason ? describe.skip : describe)(reason ? `${title} (${reason})` : title, body);
}
