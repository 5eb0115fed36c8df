import * as z from 'zod/mini';
import { Simulator } from '../simulator/simulator';
import { Cluster, MASTERS } from '../support/cluster';
import { Fleet } from '../support/fleet';
import { reasonAgainstUsing } from '../support/missing-programs';
import { Postgres, POSTGRES_PROGRAMS } from '../support/postgres';
import { waitFor } from '../support/wait';
import { medianTimes, occurrences, timesRow, type Row, type Timed } from './measure';
import { cpuSeconds, secondsOf } from './usage';

const MINIONS = 2000;
const ROUNDS = 11;
/** A query for each minion would be ten times this. */
const MOST_STATEMENTS = MINIONS / 10;

const workSchema = z.tuple([z.object({ statements: z.number(), commits: z.number() })]);
const mastersSchema = z.record(z.string(), z.object({ minions: z.array(z.string()) }));

type Settings = Readonly<Record<string, unknown>>;
type Later = (undo: () => Promise<void>) => void;

/** Simulated minions on two masters that share PostgreSQL, beside as many on one master with SQLite. */
export async function cluster(): Promise<Row[] | string> {
  const reason = reasonAgainstUsing(POSTGRES_PROGRAMS);
  if (reason) return `it ${reason}`;
  const undoings: (() => Promise<void>)[] = [];
  try {
    return await compare((undo) => undoings.push(undo));
  } finally {
    for (const undo of undoings.reverse()) await undo();
  }
}

async function compare(later: Later): Promise<Row[]> {
  const postgres = await Postgres.create(['shared_preload_libraries=pg_stat_statements']);
  later(() => postgres.close());
  await postgres.administer('CREATE EXTENSION pg_stat_statements');
  const [two, one] = [await Cluster.create(postgres.url), await Fleet.create()];
  for (const fleet of [two.fleet, one]) later(() => fleet.remove());
  await Promise.all([two.startMasters(), one.startMaster()]);

  const defaultPauses = { recon_default: undefined, recon_max: undefined };
  const lists = [two.minionOf('master', 'master2'), two.minionOf('master2', 'master')];
  const onOne = await connectHalves(one, [{}, {}], later);
  const onTwo = await connectHalves(
    two.fleet,
    lists.map((list) => ({ ...list, ...defaultPauses })),
    later,
  );
  const held = mastersSchema.parse(await two.json('master', 'salt-run', 'manage.masters'));
  // A minion whose first master is slow to greet it goes to the second, so the halves do not stay exact.
  const [own = 0, others = 0] = MASTERS.map((name) => held[name]?.minions.length);

  const pids = {
    'the master that sends it': two.fleet.daemon('master').pid,
    'the other master': two.fleet.daemon('master2').pid,
    PostgreSQL: postgres.pid,
    'one master with SQLite': one.daemon('master').pid,
  };
  const cpuBefore = Object.values(pids).map(cpuSeconds);
  const [shared = NaN, alone = NaN] = await medianTimes(ROUNDS, onTwo.ping, onOne.ping);
  const cpuRows = Object.entries(pids).map(([who, pid], index): Row => {
    const milliseconds = ((cpuSeconds(pid) - (cpuBefore[index] ?? NaN)) * 1000) / (ROUNDS + 1);
    const figures = `${milliseconds.toFixed(0)} ms a ping`;
    return {
      work: `CPU for each minion of a ping: ${who}`,
      figures,
      value: (milliseconds * 1000) / MINIONS,
      unit: 'µs',
    };
  });

  const heading = `${MINIONS.toLocaleString('en')} minions, two masters / one`;
  return [
    timesRow(`${heading}: first connecting`, [onTwo.connectMs, onOne.connectMs]),
    {
      work: 'minions of the master that sends a ping, over those of the other',
      figures: `${own} / ${others}`,
      value: own / others,
      unit: '×',
      bound: { atMost: 1.5 },
    },
    timesRow(`${heading}: salt '*' test.ping`, [shared, alone], { atMost: 2 }),
    ...cpuRows,
    await statementsOf(onTwo.ping, postgres),
    await failover(two.fleet, others, onTwo.ping),
  ];
}

/** Each half has its own settings. Gives how long all took to connect, and a ping of all. */
async function connectHalves(
  fleet: Fleet,
  halves: Settings[],
  later: Later,
): Promise<{ connectMs: number; ping: Timed }> {
  const simulators: Simulator[] = [];
  for (const [index, settings] of halves.entries()) {
    const simulator = await Simulator.start(fleet, { count: MINIONS / 2, name: `half${index}-`, settings });
    later(() => simulator.stop());
    simulators.push(simulator);
  }
  const seconds = await secondsOf(() => Promise.all(simulators.map((simulator) => simulator.connect())));
  const everyone = simulators
    .flatMap(({ ids }) => ids)
    .sort()
    .join();
  const isRight = (stdout: string): boolean => stdout.split(':\n    True\n').filter(Boolean).sort().join() === everyone;
  return { connectMs: seconds * 1000, ping: { run: () => fleet.salt('*', 'test.ping'), isRight } };
}

/** All that both masters ask of the database while a ping runs, their regular looks included. */
async function statementsOf(ping: Timed, postgres: Postgres): Promise<Row> {
  await postgres.administer('SELECT pg_stat_statements_reset()');
  await medianTimes(ROUNDS, ping);
  const [{ statements, commits }] = workSchema.parse(
    await postgres.administer(`
      SELECT sum(calls)::float AS statements, (sum(calls) FILTER (WHERE query = 'COMMIT'))::float AS commits
      FROM pg_stat_statements WHERE userid = 'brine'::regrole`),
  );
  return {
    work: "the database's statements for that ping",
    figures: `${(commits / (ROUNDS + 1)).toFixed(0)} durable commits`,
    value: statements / (ROUNDS + 1),
    unit: 'statements',
    bound: { atMost: MOST_STATEMENTS },
  };
}

async function failover(fleet: Fleet, moving: number, ping: Timed): Promise<Row> {
  const arrivals = (): number => occurrences(fleet.daemon('master').stderr, 'has connected');
  const wanted = arrivals() + moving;
  const seconds = await secondsOf(async () => {
    await fleet.daemon('master2').stop('SIGKILL');
    await waitFor('the minions to move', () => arrivals() >= wanted);
  });
  await medianTimes(0, ping);
  const work = `${moving.toLocaleString('en')} minions move when their master is killed`;
  return { work, figures: '', value: seconds, unit: 's', bound: { atMost: 10 } };
}
