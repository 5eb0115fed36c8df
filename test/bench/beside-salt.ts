import fs from 'node:fs';
import path from 'node:path';
import type { Fleet } from '../support/fleet';
import { MINION, saltCommands, withBothFleets } from './fleets';
import { allSucceeded, ratioRow, type Row, type Timed } from './measure';
import { ping } from './start-up';
import { SITES_TREE, STATES_A_SITE } from './trees';

const SITES = 250;
const SITES_PILLAR = { 'pillar/top.sls': "base: {'*': [sites]}\n", 'pillar/sites.sls': `sites: ${SITES}\n` };

function saltOverBrine(
  work: string,
  rounds: number,
  fleets: [Fleet, Fleet],
  timed: (fleet: Fleet) => Timed,
  bound?: Row['bound'],
) {
  return ratioRow(`${work}: Salt over Brine`, rounds, [timed(fleets[0]), timed(fleets[1])], bound);
}

export async function besideSalt(): Promise<Row[] | string> {
  if (saltCommands === undefined) return "SALT_BIN does not name the folder of Salt's commands";
  const isRight = allSucceeded(SITES * STATES_A_SITE);
  const apply = ['--out=json', 'state.apply', 'sites'];
  return withBothFleets({ files: { ...SITES_TREE, ...SITES_PILLAR } }, async (...fleets) => [
    await saltOverBrine('test.ping', 11, fleets, ping),
    await saltOverBrine('1,000 states, no change, through a master', 5, fleets, (fleet) => ({
      run: () => fleet.salt(MINION, ...apply),
      isRight,
    })),
    await saltOverBrine('1,000 states, no change, masterless', 5, fleets, (fleet) => ({
      run: () => fleet.saltCall('local', ...apply),
      isRight,
    })),
  ]);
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
