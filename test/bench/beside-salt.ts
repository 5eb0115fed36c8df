import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from '../support/fleet';
import { Program } from '../support/programs';
import { removeFolder } from '../support/scratch';
import { MINION, saltCommands, withBothFleets } from './fleets';
import { allSucceeded, familyMegabytes, medianTimes, occurrences, ratioRow, timesRow } from './measure';
import type { Row, Timed } from './measure';
import { ping } from './start-up';
import { sitesTree, STATES_A_SITE } from './trees';

const SITES = 250;
const IDLE_MS = 10_000;

function saltOverBrine(
  work: string,
  rounds: number,
  fleets: [Fleet, Fleet],
  timed: (fleet: Fleet) => Timed,
  bound?: Row['bound'],
) {
  return ratioRow(`${work}: Salt over Brine`, rounds, [timed(fleets[0]), timed(fleets[1])], bound);
}

const NO_SALT = "SALT_BIN does not name the folder of Salt's commands";
const APPLY = ['--out=json', 'state.apply', 'sites'];

function memoryRow(work: string, [salt, brine]: [number, number], atLeast: number): Row {
  const figures = `${salt.toFixed(0)} MB / ${brine.toFixed(0)} MB`;
  return { work: `${work}: Salt over Brine`, figures, value: salt / brine, unit: '×', bound: { atLeast } };
}

/** Both get the same time to give back what they took while busy. */
async function idleMemory(fleets: [Fleet, Fleet], daemon: string): Promise<[number, number]> {
  await sleep(IDLE_MS);
  return [familyMegabytes(fleets[0].daemon(daemon).pid), familyMegabytes(fleets[1].daemon(daemon).pid)];
}

export async function besideSalt(): Promise<Row[] | string> {
  if (saltCommands === undefined) return NO_SALT;
  const isRight = allSucceeded(SITES * STATES_A_SITE);
  const again = (stdout: string) => isRight(stdout) && occurrences(stdout, '"changes": {}') === SITES * STATES_A_SITE;
  return withBothFleets({ files: sitesTree(SITES) }, async (...fleets) => {
    const rows = [
      await saltOverBrine('test.ping, 1 minion', 11, fleets, ping, { atLeast: 8 }),
      memoryRow('Idle minion', await idleMemory(fleets, MINION), 3),
    ];
    for (const fleet of fleets) await fleet.salt(MINION, ...APPLY);
    const remote = (fleet: Fleet): Timed => ({ run: () => fleet.salt(MINION, ...APPLY), isRight: again });
    rows.push(await saltOverBrine('1,000 states, no change, through a master', 7, fleets, remote, { atLeast: 20 }));
    for (const fleet of fleets) await fleet.saltCall('local', ...APPLY);
    const local = (fleet: Fleet): Timed => ({ run: () => fleet.saltCall('local', ...APPLY), isRight: again });
    rows.push(await saltOverBrine('1,000 states, no change, masterless', 7, fleets, local, { atLeast: 12 }));
    return rows;
  });
}

export async function firstRun(): Promise<Row[] | string> {
  if (saltCommands === undefined) return NO_SALT;
  const first = (fleet: Fleet): Timed => ({
    prepare: () => startAfresh(fleet),
    run: () => fleet.salt(MINION, ...APPLY),
    isRight: (stdout) => allSucceeded(SITES * STATES_A_SITE)(stdout) && !stdout.includes('"changes": {}'),
  });
  return withBothFleets({ files: sitesTree(SITES) }, async (salt, brine) => {
    const bare: Timed = {
      prepare: () => removeFolder(brine.path('bare')),
      run: () =>
        new Program(process.execPath, ['test/bench/bare-first-run.cjs', brine.path('bare'), `${SITES}`]).finished,
      isRight: (stdout) => stdout === `${SITES}\n`,
    };
    const [ofSalt = NaN, ofBrine = NaN, ofBare = NaN] = await medianTimes(3, first(salt), first(brine), bare);
    return [
      timesRow('1,000 states, first run, nothing cached: Salt over Brine', [ofSalt, ofBrine], { atLeast: 8 }),
      timesRow('The same: Salt over only its syncs and commands in bare Node', [ofSalt, ofBare]),
    ];
  });
}

/** New daemons, and a minion with no files and no cache. */
async function startAfresh(fleet: Fleet): Promise<void> {
  await Promise.all([MINION, 'master'].map((name) => fleet.daemon(name).stop()));
  removeFolder(fleet.path(MINION, 'var/cache'));
  await fleet.startMaster();
  fleet.launch(MINION);
  await fleet.waitForMinion(MINION);
}

export async function twentyMinions(): Promise<Row[] | string> {
  if (saltCommands === undefined) return NO_SALT;
  const [minions, sites] = [20, 50];
  const states = minions * sites * STATES_A_SITE;
  // With less patience, Salt gives up on minions that are only busy.
  const everyone = (fleet: Fleet, ...args: string[]) => fleet.salt('-t', '120', '*', ...args);
  return withBothFleets({ files: sitesTree(sites), minions }, async (...fleets) => {
    const pings = (fleet: Fleet): Timed => ({
      run: () => everyone(fleet, 'test.ping'),
      isRight: (stdout) => occurrences(stdout, ':\n    True\n') === minions,
    });
    const rows = [
      await saltOverBrine('test.ping, 20 minions', 11, fleets, pings, { atLeast: 12 }),
      memoryRow('Master and its children, 20 idle minions', await idleMemory(fleets, 'master'), 5),
    ];
    for (const fleet of fleets) await everyone(fleet, ...APPLY);
    const runs = (fleet: Fleet): Timed => ({
      run: () => everyone(fleet, ...APPLY),
      isRight: (stdout) => allSucceeded(states)(stdout) && occurrences(stdout, '"changes": {}') === states,
    });
    return [...rows, await saltOverBrine('200 states on each of 20, no change', 3, fleets, runs, { atLeast: 15 })];
  });
}

export async function formula(): Promise<Row[] | string> {
  const checkout = process.env.TEMPLATE_FORMULA;
  if (saltCommands === undefined || checkout === undefined) {
    return "it needs SALT_BIN, and TEMPLATE_FORMULA to name a checkout of saltstack-formulas' template-formula";
  }
  const master = { file_roots: { base: [path.resolve(checkout)] } };
  const files = {
    'pillar/top.sls': "base: {'*': [example]}\n",
    'pillar/example.sls': fs.readFileSync(path.join(checkout, 'pillar.example'), 'utf8'),
  };
  const show = (fleet: Fleet): Timed => ({
    run: () => fleet.salt('--out=json', MINION, 'state.show_sls', 'TEMPLATE'),
    isRight: (stdout) => stdout.includes('"TEMPLATE-service-running-service-running"'),
  });
  return withBothFleets({ master, files }, async (...fleets) => [
    await saltOverBrine('state.show_sls of the formula template', 5, fleets, show, { atLeast: 10 }),
  ]);
}
