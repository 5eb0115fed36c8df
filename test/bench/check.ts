import fs from 'node:fs';
import path from 'node:path';
import { Fleet } from '../support/fleet';
import { builtCommands, runProgram } from '../support/programs';
import { MINION, saltCommands } from './fleets';
import { medianTimes, type Row } from './measure';
import { SITES_TREE, sitesTree, STATES_A_SITE } from './trees';

const MINIONS = 1000;
const SITES = 50;

interface Case {
  readonly work: string;
  readonly files: Readonly<Record<string, string>>;
  /** A text that shows Salt to have compiled the tree to its end. */
  readonly lastId: string;
  readonly rounds: number;
  readonly statesAMinion?: number;
}

/** Pillar gives each minion ports of its own, from a grain, so no two can share a catalog. */
const DIFFERING = {
  ...SITES_TREE,
  'pillar/top.sls': "base: {'*': [sites]}\n",
  'pillar/sites.sls': `sites: ${SITES}
layout:
  first_port: {{ 8000 + grains.get('rack', 0) }}
  mode: '{{ '0640' if grains.os_family == 'RedHat' else '0644' }}'
`,
};

function cases(): Case[] {
  const sites = { lastId: `reload site${SITES - 1}`, statesAMinion: SITES * STATES_A_SITE, rounds: 3 };
  const top = { 'salt/top.sls': "base: {'*': [sites]}\n" };
  return [
    { work: '200 states, one pillar', files: { ...sitesTree(SITES), ...top }, ...sites },
    { work: '200 states, pillars that all differ', files: { ...DIFFERING, ...top }, ...sites, rounds: 1 },
  ];
}

function formulaCase(checkout: string): Case {
  const read = (file: string) => fs.readFileSync(path.join(checkout, file), 'utf8');
  const own = fs
    .readdirSync(path.join(checkout, 'TEMPLATE'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(checkout, path.join(entry.parentPath, entry.name)));
  const files = {
    ...Object.fromEntries(own.map((file) => [`salt/${file}`, read(file)])),
    'salt/top.sls': "base: {'*': [TEMPLATE]}\n",
    'pillar/top.sls': "base: {'*': [example]}\n",
    'pillar/example.sls': read('pillar.example'),
  };
  return { work: 'the formula template', files, lastId: 'TEMPLATE-service-running-service-running', rounds: 1 };
}

/** Salt's own grains for this host, with an id, a rack and a family of each minion's own. */
async function minionsFile(salt: Fleet): Promise<string> {
  const { stdout } = await salt.saltCall('local', '--out=json', 'grains.items');
  const printed: unknown = JSON.parse(stdout);
  const grains: unknown = typeof printed === 'object' && printed !== null && 'local' in printed ? printed.local : {};
  const entries = Array.from({ length: MINIONS }, (_, rack) => {
    const own = { id: `web${rack + 1}`, rack, os_family: rack % 2 === 0 ? 'Debian' : 'RedHat' };
    return [own.id, Object.assign({}, grains, own)] as const;
  });
  return JSON.stringify(Object.fromEntries(entries), null, 4);
}

async function rowFor({ work, files, lastId, rounds, statesAMinion }: Case, commands: string): Promise<Row> {
  const salt = await Fleet.create({ commands, files });
  try {
    salt.configureMinion('local', { id: MINION, enable_fqdns_grains: false, ...salt.roots, file_client: 'local' });
    salt.write({ 'minions.json': await minionsFile(salt) });
    const tally = `${MINIONS} minions, ${statesAMinion === undefined ? '' : `${statesAMinion * MINIONS} states`}`;
    const [one = NaN, all = NaN] = await medianTimes(
      rounds,
      {
        run: () => salt.saltCall('local', '--out=json', 'state.show_highstate'),
        isRight: (out) => out.includes(lastId),
      },
      {
        run: () =>
          runProgram(path.join(builtCommands, 'brine'), ['check', '--minions', 'minions.json'], { cwd: salt.folder }),
        isRight: (out) => out.includes(tally) && out.includes(' 0 faults') && out.includes(' 0 not checked'),
      },
    );
    const each = all / MINIONS;
    const figures = `${one.toFixed(0)} ms / ${each.toFixed(1)} ms`;
    return {
      work: `Checking ${work}, a minion: Salt over Brine`,
      figures,
      value: one / each,
      unit: '×',
      bound: { atLeast: 50 },
    };
  } finally {
    await salt.remove();
  }
}

/** Salt's masterless `state.show_highstate` for one minion, over a thousandth of `brine check` for 1,000. */
export async function check(): Promise<Row[] | string> {
  if (saltCommands === undefined) return "SALT_BIN does not name the folder of Salt's commands";
  const rows: Row[] = [];
  for (const each of cases()) rows.push(await rowFor(each, saltCommands));
  return rows;
}

/** The same for a tree whose `map.jinja` reads the id, and renders again for each of its files. */
export async function checkFormula(): Promise<Row[] | string> {
  const checkout = process.env.TEMPLATE_FORMULA;
  if (saltCommands === undefined || checkout === undefined) return 'it needs SALT_BIN and TEMPLATE_FORMULA';
  return [await rowFor(formulaCase(checkout), saltCommands)];
}
