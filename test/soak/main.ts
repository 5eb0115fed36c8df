// Usage: npm run soak [-- JOBS]. docs/jobs.md gives the method. Linux only.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '@brine/core';
import { anonymousMegabytes } from '../bench/measure';
import { Fleet } from '../support/fleet';
import { callOf, Operator, type Order } from '../support/operator';
import { stallClients } from './stalled-clients';

const MINION = 'web1';
const DAEMONS = ['master', MINION];
const OPERATORS = 16;
const LAPS = 10;
/** By then the code is compiled, the caches are full, and the event listener has been given up. */
const WARM_LAPS = 3;
/** A daemon looks every two seconds whether it has gone quiet, and then gives memory back. */
const REST_MS = 8000;
/** A daemon gives memory back only when it has grown by 3 MB. */
const MOST_GROWTH_MB = 4;
const MOST_IDLE_MINION_MB = 22;

const TREE = {
  'salt/soak.sls': `copy: {file.managed: [name: {{ opts.root_dir }}/copy, source: salt://served, template: jinja]}`,
  'salt/served': '{{ grains.id }}',
};

interface Reading {
  readonly busyMb: number;
  readonly idleMb: number;
  readonly descriptors: number;
}

/** Of each hundred jobs, one starts a process, one is a state run and one may wait for its minion. */
function orderOf(number: number): Order {
  const echo = { target: MINION, call: callOf('test.echo', [`job ${number}`]) };
  const rare: Order[] = [
    { target: MINION, call: callOf('cmd.run', ['true']) },
    { target: MINION, call: callOf('state.apply', ['soak'], { queue: true }) },
    { ...echo, whenOnlineSeconds: 60 },
  ];
  return rare[number % 100] ?? echo;
}

async function runJobs(operators: readonly Operator[], count: number): Promise<void> {
  let next = 0;
  const work = async (operator: Operator): Promise<void> => {
    while (next < count) {
      const { endings } = await operator.publish(orderOf(next++));
      const ending = endings[0]?.[1];
      if (ending?.outcome !== 'returned' || ending.result?.retcode !== 0) assert.deepEqual(ending, 'a sound return');
    }
  };
  await Promise.all(operators.map(work));
}

async function takeReadings(fleet: Fleet): Promise<Reading[]> {
  const daemons = DAEMONS.map((name) => fleet.daemon(name).pid).map((pid) => ({
    pid,
    busyMb: anonymousMegabytes(pid),
  }));
  await sleep(REST_MS);
  return daemons.map(({ pid, busyMb }) => ({
    busyMb,
    idleMb: anonymousMegabytes(pid),
    descriptors: fs.readdirSync(`/proc/${String(pid)}/fd`).length,
  }));
}

function describe({ busyMb, idleMb, descriptors }: Reading): string {
  return [busyMb.toFixed(1), idleMb.toFixed(1), String(descriptors)].map((figure) => figure.padStart(9)).join('');
}

function judge(laps: readonly Reading[][]): void {
  for (const [index, name] of DAEMONS.entries()) {
    const [warm, last] = [laps[WARM_LAPS - 1]?.[index], laps.at(-1)?.[index]];
    assert(warm && last);
    assert(last.idleMb - warm.idleMb <= MOST_GROWTH_MB, `the memory of ${name} grows`);
    assert(last.descriptors <= warm.descriptors, `the descriptors of ${name} grow`);
    assert(
      name !== MINION || last.idleMb <= MOST_IDLE_MINION_MB,
      `an idle minion takes over ${MOST_IDLE_MINION_MB} MB`,
    );
  }
}

async function soak(fleet: Fleet, jobsALap: number): Promise<void> {
  const operators = await Promise.all(Array.from({ length: OPERATORS }, () => Operator.connect(fleet)));
  const stalled = await stallClients(fleet);
  try {
    const laps: Reading[][] = [];
    console.log(`   jobs${DAEMONS.map((name) => `${name}: busy MB, idle MB, fds`.padStart(31)).join('')}`);
    while (laps.length < LAPS) {
      await runJobs(operators, jobsALap);
      const readings = await takeReadings(fleet);
      console.log([String(laps.push(readings) * jobsALap).padStart(7), ...readings.map(describe)].join('    '));
    }
    await stalled.wake();
    judge(laps);
    console.log('Memory and descriptors are flat.');
  } finally {
    stalled.kill();
    for (const operator of operators) operator.close();
  }
}

async function main([jobs = '100000']: string[]): Promise<void> {
  if (!/^[1-9]\d*$/.test(jobs)) throw new Error(`'${jobs}' is not a number of jobs`);
  const fleet = await Fleet.create({ files: TREE });
  try {
    await fleet.startMaster();
    await fleet.startMinions({ [MINION]: {}, db1: {} });
    await soak(fleet, Math.ceil(Number(jobs) / LAPS));
  } finally {
    await fleet.remove();
  }
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(describeError(error));
  process.exitCode = 1;
});
