import fs from 'node:fs';
import type { Fleet } from '../support/fleet';
import type { Finished } from '../support/programs';
import { MINION, withFleet } from './fleets';
import { ratioRow, type Row, type Timed } from './measure';
import { SITES_TREE, STATES_A_SITE } from './trees';

const STATES = 10_000;
const ROUNDS = 7;

const rule = (consumes: string, isBad: string): string => `export default {
  consumes: ['${consumes}'],
  emits: [],
  transform(states) {
    const bad = states.find(({ name, args }) => ${isBad});
    if (bad) throw new Error('refused', { cause: bad });
  },
};`;

const preset = (type: string, priority: number, defaults: string): string => `export default {
  consumes: ['${type}'],
  emits: ['${type}'],
  priority: ${priority},
  transform: (states) => ({ update: states.map((state) => ({ ...state, args: { ${defaults}, ...state.args } })) }),
};`;

const RULES = [
  rule('*', "args.runas === 'nobody'"),
  rule('*', "name.includes('..')"),
  rule('file.*', "/[2367]$/.test(args.mode ?? '')"),
  rule('file.managed', "args.source?.startsWith('http') && !args.source_hash"),
  rule('cmd.run', "name.includes('curl')"),
  rule('file.*', "args.user === 'guest'"),
];

/** One for each type in the tree, so that every state is changed once. The probe shows that they ran. */
const DEFAULTS = [
  preset('file.managed', 1, 'show_changes: false'),
  preset('file.directory', 2, "mode: '0750'"),
  preset('cmd.run', 3, 'timeout: 60'),
  preset('test.*', 4, "comment: 'transformed'"),
];

const TEN = [...RULES, ...DEFAULTS];
const TEN_BUSY = [
  ...RULES.slice(0, 4),
  ...DEFAULTS,
  preset('file.managed', 5, "mode: '0640'"),
  preset('*', 6, 'failhard: false'),
];

/** `state.sls_id` compiles and transforms the whole tree, and then runs one state, so the compile is what is timed. */
export function transforms(): Promise<Row[]> {
  return withFleet({ files: SITES_TREE }, async (fleet) => {
    const args = ['state.sls_id', 'probe', 'probed', `pillar={sites: ${STATES / STATES_A_SITE}}`, '--out=json'];
    const viaMaster = () => fleet.salt('-t', '120', MINION, ...args);
    const masterless = () => fleet.saltCall('local', ...args);
    const pair = (run: () => Promise<Finished>, scripts: string[]): [Timed, Timed] => [
      { run, prepare: () => prepareTree(fleet, scripts), isRight: (stdout) => stdout.includes('transformed') },
      { run, prepare: () => prepareTree(fleet, []), isRight: (stdout) => stdout.includes('as written') },
    ];
    const work = 'Cold compile of 10,000 states with ten transforms, over none';
    return [
      await ratioRow(work, ROUNDS, pair(viaMaster, TEN), { atMost: 1.25 }),
      await ratioRow('The same when they change each state two or three times', ROUNDS, pair(viaMaster, TEN_BUSY)),
      await ratioRow('The first without a master', ROUNDS, pair(masterless, TEN)),
    ];
  });
}

/** The file differs each time, so no catalog is reused. */
function prepareTree(fleet: Fleet, scripts: readonly string[]): void {
  fs.rmSync(fleet.path('salt/_transforms'), { recursive: true, force: true });
  fleet.write({
    'salt/probed.sls': `# ${performance.now()}\ninclude: [sites]\nprobe:\n  test.configurable_test_state: [name: as written]`,
    ...Object.fromEntries(scripts.map((script, index) => [`salt/_transforms/t${index}.mjs`, script])),
  });
}
