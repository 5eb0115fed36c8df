import fs from 'node:fs';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { Simulator } from '../simulator/simulator';
import { Fleet } from '../support/fleet';
import { timeBareSockets, type BareTimes } from './bare-sockets';
import type { Row } from './measure';
import { DISTINCT_TREE, SHARED_TREE, STATES, type ScaleTree } from './scale-trees';
import { cpuSeconds, peakMegabytes, secondsOf } from './usage';

const SIZES = (process.env.SCALE_MINIONS ?? '500,5000').split(',').map(Number);
const PING_ROUNDS = 5;
const PAUSE_BETWEEN_PINGS_MS = 1000;
/** About what the catalog, the progress and the return of one run come to, each way. */
const HIGHSTATE_BYTES = 45_000;

const runSchema = z.record(z.string(), z.record(z.string(), z.object({ result: z.literal(true) })));

/** Simulated minions on one real master, beside as many bare sockets. */
export async function scale(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const count of SIZES) {
    const bare = await timeBareSockets(count, HIGHSTATE_BYTES);
    for (const tree of [SHARED_TREE, DISTINCT_TREE]) {
      const heading = `${count.toLocaleString('en')} minions, ${tree.description}`;
      rows.push(...(await trial(count, tree, bare)).map((row) => ({ ...row, work: `${heading}: ${row.work}` })));
    }
  }
  return rows;
}

async function trial(count: number, tree: ScaleTree, bare: BareTimes): Promise<Row[]> {
  const fleet = await Fleet.create({ files: tree.files });
  const simulator = await Simulator.start(fleet, { count });
  const master = () => fleet.daemon('master').pid;
  const row = (work: string, { seconds, cpu }: Cost, bareSeconds: number, atMost: number): Row => ({
    work,
    figures: `bare ${bareSeconds.toFixed(2)} s, master CPU ${((cpu * 1000) / count).toFixed(2)} ms each`,
    value: seconds,
    unit: 's',
    bound: { atMost },
  });
  const costOf = async (work: () => Promise<unknown>): Promise<Cost> => {
    const before = cpuSeconds(master());
    return { seconds: await secondsOf(work), cpu: cpuSeconds(master()) - before };
  };
  try {
    await fleet.startMaster();
    const connect = await costOf(() => simulator.connect());
    const peakBeforeRestart = peakMegabytes(master());
    await fleet.daemon('master').stop();
    await simulator.untilConnected(0);
    fleet.launch('master');
    const reconnect = await costOf(() => simulator.untilConnected(count));

    const pings: Cost[] = [];
    while (pings.length < PING_ROUNDS) pings.push(await costOf(() => ping(fleet, '*', simulator.ids)));
    const [median = connect] = pings.sort((a, b) => a.seconds - b.seconds).slice(PING_ROUNDS >> 1);

    const running = costOf(() => fleet.salt('*', 'state.apply', ...intoFile(fleet)));
    const slowestPing = await slowestPingDuring(running, fleet, simulator.ids);
    const highstate = await running;
    await checkRuns(fleet, simulator.ids, tree);
    const peak = Math.max(peakBeforeRestart, peakMegabytes(master()));
    return [
      row('first connecting', connect, bare.connect, 30),
      row('after a restart', reconnect, bare.connect, 30),
      row("salt '*' test.ping", median, bare.ping, 2),
      row(`${STATES} states on all`, highstate, bare.bulk, 60),
      { work: 'slowest ping of one meanwhile', figures: '', value: slowestPing, unit: 's', bound: { atMost: 2 } },
      { work: 'master and children, peak memory', figures: '', value: peak, unit: 'MB', bound: { atMost: 500 } },
    ];
  } finally {
    await simulator.stop();
    await fleet.remove();
  }
}

interface Cost {
  readonly seconds: number;
  readonly cpu: number;
}

async function ping(fleet: Fleet, target: string, ids: readonly string[]): Promise<void> {
  const { stdout, stderr } = await fleet.salt(target, 'test.ping');
  const answered = stdout.split(':\n    True\n').filter(Boolean);
  if (answered.sort().join() !== ids.toSorted().join()) throw new Error(`not every minion answered a ping: ${stderr}`);
}

/** Pings one minion after another, all over the fleet, until `work` ends. */
async function slowestPingDuring(work: Promise<unknown>, fleet: Fleet, ids: readonly string[]): Promise<number> {
  const times: number[] = [];
  const ended = Promise.allSettled([work]);
  while (!(await Promise.race([ended, sleep(times.length === 0 ? 200 : PAUSE_BETWEEN_PINGS_MS)]))) {
    const id = ids[(times.length * 997) % ids.length] ?? '';
    times.push(await secondsOf(() => ping(fleet, id, [id])));
  }
  return Math.max(...times);
}

function intoFile(fleet: Fleet): string[] {
  return ['--out=json', '--out-indent=-1', `--out-file=${fleet.path('runs.json')}`];
}

async function checkRuns(fleet: Fleet, ids: readonly string[], { mark }: ScaleTree): Promise<void> {
  const awaited = new Set(ids);
  for await (const line of readline.createInterface(fs.createReadStream(fleet.path('runs.json')))) {
    const [id = '', results = {}] = Object.entries(runSchema.safeParse(JSON.parse(line)).data ?? {})[0] ?? [];
    const isRight = awaited.delete(id) && Object.keys(results).length === STATES && mark(id) in results;
    if (!isRight) throw new Error(`a highstate gave a wrong answer: ${line.slice(0, 500)}`);
  }
  if (awaited.size > 0) throw new Error(`${awaited.size} minions gave no answer to the highstate`);
}
