import { equals, isDict, str, traverse, type Dict, type Value } from '@brine/core';
import { STORE_IS_AWAY, type Life, type Rig } from './rig';
import { LEDGER, type TrialJob } from './trial-job';

/** All that is known of one minion's part in one job. */
export interface Evidence {
  readonly job: TrialJob;
  readonly minion: string;
  /** Undefined if the store does not have the job. */
  readonly outcome: Value | undefined;
  readonly returned: Value | undefined;
  /** What the job's operator was told. */
  readonly told: TrialJob['heard']['endings'][number][1][];
  /** For each of the job's steps, the processes that ran it. */
  readonly runs: readonly (readonly Life[])[];
  /** The outcome that the minion logged. */
  readonly logged: string | undefined;
}

const DID_NOT_RUN: readonly (Value | undefined)[] = ['not connected', 'declined', 'not started', undefined];
const LONGEST_FAILOVER_MS = 10_000;

const ran = ({ runs }: Evidence): boolean => runs.flat().length > 0;

/** Each promise of docs/jobs.md, and what would break it. */
const BREACHES: Readonly<Record<string, (evidence: Evidence) => boolean>> = {
  'it ran twice': ({ runs }) => runs.some((lives) => lives.length > 1),
  'it ran, and the store says that it did not': (part) => ran(part) && DID_NOT_RUN.includes(part.outcome),
  'it ran, and the operator was told that it would not': (part) =>
    ran(part) && !part.job.waits && part.told.some(({ outcome }) => DID_NOT_RUN.includes(outcome)),
  'it ran, and its job was refused': (part) => ran(part) && part.job.wasRefused,
  'the store has lost the job': ({ job, outcome }) => job.heard.jid !== undefined && outcome === undefined,
  'it has no last outcome, though its minion is back': ({ outcome }) => outcome === 'running' || outcome === 'lost',
  'it still waits, though its minion is back': ({ job, outcome }) => job.waits && outcome === 'not connected',
  'the operator did not hear exactly one outcome': ({ job, told }) => job.wasFollowed && told.length !== 1,
  'it ended on the minion, and that ending is lost': ({ logged, outcome }) =>
    logged !== undefined && logged !== outcome,
  'it ran in a process that nobody stopped, and did not return': ({ runs, outcome }) =>
    runs.flat().some(({ wasStopped }) => !wasStopped) && outcome !== 'returned',
  'the return that the operator saw is not the stored one': ({ told, returned = null }) =>
    told.some(({ outcome, result }) => outcome === 'returned' && !equals(result?.value ?? null, returned)),
  'its return is not that of its commands': ({ job, outcome, returned, runs }) =>
    outcome === 'returned' && (runs.some(({ length }) => length === 0) || !equals(outputsIn(returned), [...job.steps])),
};

function outputsIn(returned: Value = null): Value[] {
  return isDict(returned)
    ? [...returned.values()].map((state) => traverse(state, 'changes:stdout') ?? null)
    : [returned];
}

/** `stored` holds what `jobs.list_job` gives, by the job's name. */
export function gatherEvidence(rig: Rig, jobs: readonly TrialJob[], stored: ReadonlyMap<string, Dict>): Evidence[] {
  const runs = readLedger(rig);
  const logged = new Map<string, string>();
  for (const { name, program } of rig.lives) {
    for (const [, jid, outcome = ''] of program.stderr.matchAll(/the job (\d+) has ended: (.+)/g)) {
      logged.set(`${name} ${String(jid)}`, outcome);
    }
  }
  return jobs.flatMap((job) =>
    job.minions.map((minion) => {
      const find = (path: string) => traverse(stored.get(job.name) ?? null, path);
      return {
        job,
        minion,
        outcome: find(`Outcomes:${minion}`),
        returned: find(`Result:${minion}:return`),
        told: job.heard.endings.flatMap(([id, ending]) => (id === minion ? [ending] : [])),
        runs: job.steps.map((step) => runs.get(`${minion} ${step}`) ?? []),
        logged: logged.get(`${minion} ${str(find('jid') ?? null)}`),
      };
    }),
  );
}

function readLedger({ fleet, lives }: Rig): Map<string, Life[]> {
  const runs = new Map<string, Life[]>();
  for (const [line, step, pid] of (fleet.read(LEDGER) ?? '').matchAll(/^(\S+) (\d+)$/gm)) {
    const life = lives.findLast(({ program }) => program.pid === Number(pid));
    if (!life) throw new Error(`no minion has the pid in the ledger's line '${line}'`);
    const key = `${life.name} ${String(step)}`;
    runs.set(key, [...(runs.get(key) ?? []), life]);
  }
  return runs;
}

export function breachesOf(part: Evidence): string[] {
  const { job, minion, outcome = null, returned = null } = part;
  const which = `${job.name} (${job.heard.jid ?? 'no jid told'}) on ${minion}, stored as ${str(outcome)}`;
  return Object.entries(BREACHES).flatMap(([breach, applies]) =>
    applies(part) ? [`${which}: ${breach}. It returned ${str(returned).slice(0, 200)}`] : [],
  );
}

/** No fault is a reason for a daemon to die, nor to log an error, but for one that names the database while it is away. */
export function troublesOf({ name, program, wasStopped, outages }: Life): string[] {
  const isExcused = (line: string, at: number): boolean =>
    line.includes(STORE_IS_AWAY) && outages.some(({ from, to = Infinity }) => from <= at && at < to);
  const errors = [...program.stderr.matchAll(/^\[ERROR.*/gm)].flatMap(({ 0: line, index }) =>
    isExcused(line, index) ? [] : [line],
  );
  const death = wasStopped || program.isRunning ? [] : [`died by itself: ${program.stderr.slice(-1000)}`];
  return [...errors, ...death].map((trouble) => `${name}: ${trouble}`);
}

export function slowFailoversOf({ failoversMs }: Rig): string[] {
  return failoversMs
    .filter((milliseconds) => milliseconds > LONGEST_FAILOVER_MS)
    .map((milliseconds) => `after a master was killed, its minions took ${milliseconds.toFixed(0)} ms to answer`);
}
