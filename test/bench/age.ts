import { jidAt, type Ending } from '@brine/core';
import { SqliteStore, type Job } from '@brine/store';
import { Fleet } from '../support/fleet';
import { occurrences, ratioRow, type Row, type Timed } from './measure';

const MINIONS = Array.from({ length: 10 }, (_, number) => `web${number}`);
const JOBS_A_COMMIT = 5000;
const LISTED = 50;
const TWICE = { atMost: 2 };

interface AgedFleet {
  readonly fleet: Fleet;
  readonly middleJid: string;
  readonly latestJid: string;
}

/** Fills a master's store with ten returns a job, one job every 100 ms up to now. */
async function fill(fleet: Fleet, returns: number): Promise<AgedFleet> {
  const [jobs, now] = [returns / MINIONS.length, Date.now()];
  const jidOf = (number: number) => jidAt(now - (jobs - number) * 100);
  const store = new SqliteStore(fleet.path('master/var/cache/salt/master'));
  const add = (jid: string) => {
    const calls = [{ fun: 'cmd.run', args: ['uptime'], kwargs: new Map() }];
    const job: Job = { jid, calls, target: '*', targetType: 'glob', user: 'root', origin: 'master' };
    const ending: Ending = { outcome: 'returned', result: { value: `of ${jid} `.padEnd(200, '.'), retcode: 0 } };
    return store.addJob(
      job,
      MINIONS.map((minion) => ({ minion, ending })),
    );
  };
  for (let first = 0; first < jobs; first += JOBS_A_COMMIT) {
    const length = Math.min(JOBS_A_COMMIT, jobs - first);
    await Promise.all(Array.from({ length }, (_, index) => add(jidOf(first + index))));
  }
  await store.close();
  await fleet.startMaster();
  return { fleet, middleJid: jidOf(jobs / 2), latestJid: jidOf(jobs - 1) };
}

function lookUp({ fleet, middleJid }: AgedFleet): Timed {
  return {
    run: () => fleet.run('salt-run', '--out=json', 'jobs.lookup_jid', middleJid),
    isRight: (stdout) => occurrences(stdout, `of ${middleJid} `) === MINIONS.length,
  };
}

function listLatest({ fleet, latestJid }: AgedFleet): Timed {
  return {
    run: () => fleet.run('salt-run', '--out=json', 'jobs.list_jobs_filter', String(LISTED)),
    isRight: (stdout) => occurrences(stdout, '"JID"') === LISTED && stdout.includes(latestJid),
  };
}

export async function age(): Promise<Row[]> {
  const fleets = [await Fleet.create(), await Fleet.create()] as const;
  try {
    const [old, young] = [await fill(fleets[0], 1_000_000), await fill(fleets[1], 1000)];
    const over = 'a million returns over a thousand';
    return [
      await ratioRow(`jobs.lookup_jid, ${over}`, 21, [lookUp(old), lookUp(young)], TWICE),
      await ratioRow(`jobs.list_jobs_filter ${LISTED}, ${over}`, 21, [listLatest(old), listLatest(young)], TWICE),
    ];
  } finally {
    for (const fleet of fleets) await fleet.remove();
  }
}
