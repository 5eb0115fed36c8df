import { describeError, isDict, str, traverse, type Dict } from '@brine/core';
import type { Operator } from '../support/operator';
import { waitFor } from '../support/wait';
import { breachesOf, gatherEvidence, slowFailoversOf, troublesOf } from './audit';
import { CLUSTER_FAULTS } from './cluster-faults';
import { Dice } from './dice';
import { FAULTS, type Fault } from './faults';
import { Rig } from './rig';
import { STEPS_SLS, TrialJob } from './trial-job';

const JOBS_A_FAULT = 10;
/** A round's jobs, and its fault, each begin at some moment within this time. */
const ROUND_MS = 700;

export interface TrialPlan {
  /** Fixes the jobs, the faults and their moments, but not the races. */
  readonly seed: string;
  /** The trial goes on until it has sent so many, and has made each kind of fault. */
  readonly leastJobs: number;
  /** Two masters on PostgreSQL, in place of one on SQLite. */
  readonly isCluster: boolean;
}

export interface Verdict {
  /** Each names the seed. */
  readonly breaches: string[];
  readonly faults: number;
  readonly sentJobs: number;
  readonly storedJobs: number;
  readonly failoversMs: readonly number[];
  /** How many parts ended in each outcome, and how many were first told as something else. */
  readonly outcomes: Record<string, number>;
}

/** Runs jobs through faults, and audits each. */
export async function runTrial({ seed, leastJobs, isCluster }: TrialPlan): Promise<Verdict> {
  const rig = await Rig.create(isCluster);
  try {
    rig.fleet.write({ 'salt/steps.sls': STEPS_SLS });
    await rig.start();
    const kinds = Object.values({ ...FAULTS, ...(isCluster && CLUSTER_FAULTS) });
    const { jobs, faults } = await runThroughFaults(rig, kinds, leastJobs, new Dice(seed));
    const stored = await readSettledJobs(rig, jobs);
    const parts = gatherEvidence(rig, jobs, stored);
    const outcomes: Record<string, number> = {};
    for (const { outcome = 'never stored', told } of parts) {
      const label = str(outcome) + (told[0] && told[0].outcome !== outcome ? `, after ${told[0].outcome}` : '');
      outcomes[label] = (outcomes[label] ?? 0) + 1;
    }
    const breaches = [...parts.flatMap(breachesOf), ...rig.lives.flatMap(troublesOf), ...slowFailoversOf(rig)];
    return {
      breaches: breaches.map((each) => `seed ${seed}: ${each}`),
      faults,
      sentJobs: jobs.length,
      storedJobs: stored.size,
      failoversMs: rig.failoversMs,
      outcomes,
    };
  } catch (cause) {
    const latest = new Map(rig.lives.map(({ name, program }) => [name, program.stderr.slice(-1000)]));
    const logs = [...latest].map(([name, log]) => `The log of ${name} ends:\n${log}`);
    throw new Error([`seed ${seed}: ${describeError(cause)}`, ...logs].join('\n'), { cause });
  } finally {
    await rig.remove();
  }
}

/** Every kind has its turn before any comes again. */
async function runThroughFaults(
  rig: Rig,
  kinds: readonly Fault[],
  leastJobs: number,
  dice: Dice,
): Promise<{ jobs: TrialJob[]; faults: number }> {
  const jobs: TrialJob[] = [];
  const failures: unknown[] = [];
  const followed: Promise<unknown>[] = [];
  const sendJobs = (): void => {
    for (let count = 0; count < JOBS_A_FAULT; count++) {
      const job = new TrialJob(jobs.length, rig, dice);
      jobs.push(job);
      followed.push(follow(rig, job, dice.for(job.name)).catch((error: unknown) => failures.push(error)));
    }
  };
  let faults = 0;
  for (const fault of inTurns(kinds, dice)) {
    if (faults >= kinds.length && jobs.length >= leastJobs) break;
    sendJobs();
    await dice.pause(ROUND_MS);
    await fault(rig, dice, sendJobs);
    faults++;
    // Some faults strike while the fleet is still getting over the one before.
    if (dice.below(4) > 0) await rig.waitForEveryone();
  }
  await rig.waitForEveryone();
  let isEveryJobTold = false;
  void Promise.all(followed).then(() => (isEveryJobTold = true));
  await waitFor('every operator to be told how its job ended', () => isEveryJobTold);
  if (failures.length > 0) throw failures[0];
  return { jobs, faults };
}

function* inTurns(kinds: readonly Fault[], dice: Dice): Generator<Fault> {
  for (;;) yield* dice.shuffled(kinds);
}

async function follow(rig: Rig, job: TrialJob, dice: Dice): Promise<void> {
  await dice.pause(ROUND_MS);
  try {
    const heard = await rig.operate((operator) => operator.publish(job.order, job.heard), dice.shuffled(rig.masters));
    job.wasFollowed = heard !== undefined;
  } catch (error) {
    if (!rig.isDueToOutage(error) || job.heard.jid !== undefined) throw error;
    job.wasRefused = error.message.includes('runs nowhere');
  }
}

/** What the store has of each job, by its name, once all have ended. The audit names any that never does. */
async function readSettledJobs(rig: Rig, jobs: readonly TrialJob[]): Promise<Map<string, Dict>> {
  const stored = new Map<string, Dict>();
  const names = new Set(jobs.map(({ name }) => name));
  const waiting = new Set(jobs.filter(({ waits }) => waits).map(({ name }) => name));
  const isSettled = (name: string): boolean => {
    const outcomes = stored.get(name)?.get('Outcomes') ?? null;
    const open = ['running', 'lost', ...(waiting.has(name) ? ['not connected'] : [])];
    return isDict(outcomes) && ![...outcomes.values()].some((outcome) => open.includes(str(outcome)));
  };
  const readUnsettled = async (operator: Operator): Promise<boolean> => {
    for (const [jid, job] of await operator.run('jobs.list_jobs')) {
      const name = str(traverse(job, 'User') ?? null);
      if (names.has(name) && !isSettled(name)) stored.set(name, await operator.run('jobs.list_job', jid));
    }
    return [...stored.keys()].every(isSettled);
  };
  await waitFor('every job to end', () => rig.operate(readUnsettled)).catch(() => undefined);
  return stored;
}
