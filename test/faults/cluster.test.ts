import { describeNeeding } from '../support/needs';
import { POSTGRES_PROGRAMS } from '../support/postgres';
import { runTrial } from './trial';

describeNeeding(POSTGRES_PROGRAMS, 'two masters on one PostgreSQL', () => {
  test('keep the promises of one through each kind of fault, and the minions of one move to the other', async () => {
    const plan = { seed: process.env.SEED ?? '1', leastJobs: 100, isCluster: true };
    const { breaches, outcomes, failoversMs } = await runTrial(plan);
    expect(breaches).toEqual([]);
    expect(outcomes.returned).toBeGreaterThan(50);
    expect(failoversMs).toHaveLength(1);
  }, 300_000);
});
