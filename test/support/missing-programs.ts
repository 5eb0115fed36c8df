import { spawnSync } from 'node:child_process';

/** Such as `needs git`, or undefined if all the programs are there. */
export function reasonAgainstUsing(programs: readonly string[]): string | undefined {
  const missing = programs.filter((program) => spawnSync('sh', ['-c', 'command -v "$0"', program]).status !== 0);
  return missing.length > 0 ? `needs ${missing.join(' and ')}` : undefined;
}
