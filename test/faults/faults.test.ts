import { runTrial } from './trial';

test('through each kind of fault, no job runs twice or late, no return is lost, and each has an outcome', async () => {
  const { breaches, outcomes } = await runTrial({ seed: process.env.SEED ?? '1', leastJobs: 100, isCluster: false });
  expect(breaches).toEqual([]);
  expect(outcomes.returned).toBeGreaterThan(20);
}, 240_000);
