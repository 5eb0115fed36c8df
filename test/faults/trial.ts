import { describeError, isDict, str, traverse, type Dict } from '@brine/core';
import type { Operator } from '../support/operator';
import { waitFor } from '../support/wait';
import { breachesOf, gatherEvidence, troublesOf } from './audit';
import { Dice } from './dice';
import { FAULTS } from './faults';
import { Rig } from './rig';
import { STEPS_SLS, TrialJob } from './trial-job';

const JOBS_A_FAULT = 10;
/** A round's jobs, and its fault, each begin at some moment within this time. */
const ROUND_MS = 700;

export interface Verdict {
  /** Each names the seed. */
  readonly breaches: string[];
  readonly faults: number;
  readonly storedJobs: number;
  /** How many parts ended in each outcome, and how many were first told as something else. */
  readonly outcomes: Record<string, number>;
}

/** Runs jobs through faults, and audits each. The seed fixes the jobs, the faults and their moments, but not the races. */
export async function runTrial(seed: string, jobCount: number): Promise<Verdict> {
  const rig = await Rig.create();
  try {
    const dice = new Dice(seed);
    rig.fleet.write({ 'salt/steps.sls': STEPS_SLS });
    await rig.start(dice.for('links'));
    const jobs = Array.from({ length: jobCount }, (_, number) => new TrialJob(number, rig, dice));
    const faults = await runThroughFaults(rig, jobs, dice);
    const stored = await readSettledJobs(rig, jobs);
    const parts = gatherEvidence(rig, jobs, stored);
    const outcomes: Record<string, number> = {};
    for (const { outcome = 'never stored', told } of parts) {
      const label = str(outcome) + (told[0] && told[0].outcome !== outcome ? `, after ${told[0].outcome}` : '');
      outcomes[label] = (outcomes[label] ?? 0) + 1;
    }
    const breaches = [...parts.flatMap(breachesOf), ...rig.lives.flatMap(troublesOf)];
    return { breaches: breaches.map((each) => `seed ${seed}: ${each}`), faults, storedJobs: stored.size, outcomes };
  } catch (cause) {
    const latest = new Map(rig.lives.map(({ name, program }) => [name, program.stderr.slice(-1000)]));
    const logs = [...latest].map(([name, log]) => `The log of ${name} ends:\n${log}`);
    throw new Error([`seed ${seed}: ${describeError(cause)}`, ...logs].join('\n'), { cause });
  } finally {
    await rig.remove();
  }
}

/** Gives the number of faults. Every kind has its turn before any comes again. */
async function runThroughFaults(rig: Rig, jobs: readonly TrialJob[], dice: Dice): Promise<number> {
  const rounds = Math.ceil(jobs.length / JOBS_A_FAULT);
  const faults = Array.from({ length: rounds }, () => dice.shuffled(Object.values(FAULTS))).flat();
  const failures: unknown[] = [];
  const followed: Promise<unknown>[] = [];
  for (const [round, fault] of faults.slice(0, rounds).entries()) {
    for (const job of jobs.slice(round * JOBS_A_FAULT, (round + 1) * JOBS_A_FAULT)) {
      followed.push(follow(rig, job, dice.for(job.name)).catch((error: unknown) => failures.push(error)));
    }
    await dice.pause(ROUND_MS);
    await fault(rig, dice);
    // Some faults strike while the fleet is still getting over the one before.
    if (dice.below(4) > 0) await rig.waitForEveryone();
  }
  await rig.waitForEveryone();
  let isEveryJobTold = false;
  void Promise.all(followed).then(() => (isEveryJobTold = true));
  await waitFor('every operator to be told how its job ended', () => isEveryJobTold);
  if (failures.length > 0) throw failures[0];
  return rounds;
}

async function follow(rig: Rig, job: TrialJob, dice: Dice): Promise<void> {
  await dice.pause(ROUND_MS);
  const heard = await rig.operate((operator) => operator.publish(job.order, job.heard), dice.shuffled(rig.masters));
  job.wasFollowed = heard !== undefined;
}

/** What the store has of each job, by its name, once all have ended. The audit names any that never does. */
async function readSettledJobs(rig: Rig, jobs: readonly TrialJob[]): Promise<Map<string, Dict>> {
  const stored = new Map<string, Dict>();
  const waiting = new Set(jobs.filter(({ waits }) => waits).map(({ name }) => name));
  const isSettled = (name: string): boolean => {
    const outcomes = stored.get(name)?.get('Outcomes') ?? null;
    const open = ['running', 'lost', ...(waiting.has(name) ? ['not connected'] : [])];
    return isDict(outcomes) && ![...outcomes.values()].some((outcome) => open.includes(str(outcome)));
  };
  const readUnsettled = async (operator: Operator): Promise<boolean> => {
    for (const [jid, job] of await operator.run('jobs.list_jobs')) {
      const name = str(traverse(job, 'User') ?? null);
      if (!isSettled(name)) stored.set(name, await operator.run('jobs.list_job', jid));
    }
    return [...stored.keys()].every(isSettled);
  };
  await waitFor('every job to end', () => rig.operate(readUnsettled)).catch(() => undefined);
  return stored;
}
