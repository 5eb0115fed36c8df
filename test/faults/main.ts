// Usage: npm run faults [-- [--cluster] SEED [JOBS]]. docs/jobs.md gives the method.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { describeError } from '@brine/core';
import { runTrial } from './trial';

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: { cluster: { type: 'boolean' } }, allowPositionals: true });
  const [seed = String(randomInt(1e6)), jobs = '1000'] = positionals;
  if (!/^[1-9]\d*$/.test(jobs)) throw new Error(`'${jobs}' is not a number of jobs`);
  console.log(`seed ${seed}: ${jobs} jobs`);
  const plan = { seed, leastJobs: Number(jobs), isCluster: values.cluster === true };
  const { breaches, faults, sentJobs, storedJobs, failoversMs, outcomes } = await runTrial(plan);
  console.log(`${faults} faults; ${storedJobs} of ${sentJobs} jobs reached the store. Their minions ended as:`);
  for (const [outcome, count] of Object.entries(outcomes).sort())
    console.log(`${String(count).padStart(6)} ${outcome}`);
  if (failoversMs.length > 0)
    console.log(`The slowest of ${failoversMs.length} failovers took ${Math.max(...failoversMs).toFixed(0)} ms.`);
  if (breaches.length > 0) throw new Error(breaches.join('\n'));
  console.log('No promise was broken.');
}

main().catch((error: unknown) => {
  console.error(describeError(error));
  process.exitCode = 1;
});
