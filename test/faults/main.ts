// Usage: npm run faults [-- SEED [JOBS]]. docs/jobs.md gives the method.
import { randomInt } from 'node:crypto';
import { describeError } from '@brine/core';
import { runTrial } from './trial';

async function main([seed = String(randomInt(1e6)), jobs = '1000']: string[]): Promise<void> {
  if (!/^[1-9]\d*$/.test(jobs)) throw new Error(`'${jobs}' is not a number of jobs`);
  console.log(`seed ${seed}: ${jobs} jobs`);
  const { breaches, faults, storedJobs, outcomes } = await runTrial(seed, Number(jobs));
  console.log(`${faults} faults; ${storedJobs} jobs reached the store. Their minions ended as:`);
  for (const [outcome, count] of Object.entries(outcomes).sort())
    console.log(`${String(count).padStart(6)} ${outcome}`);
  if (breaches.length > 0) throw new Error(breaches.join('\n'));
  console.log('No promise was broken.');
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(describeError(error));
  process.exitCode = 1;
});
