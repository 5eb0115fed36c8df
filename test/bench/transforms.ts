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

/** The dearest edits: a quarter of the states are replaced, and another quarter get a requisite. */
const TEN_REWIRING = [
  ...RULES.slice(0, 4),
  ...DEFAULTS,
  preset('file.directory', 5, "require: [{ test: 'probe' }]"),
  `export default {
  consumes: ['cmd.run'],
  emits: ['cmd.script'],
  transform: (states) => ({
    add: states.map((state) => ({ id: state.id, fun: 'cmd.script', name: 'salt://reload', replaces: [state] })),
  }),
};`,
];

const PILLAR = `pillar={sites: ${STATES / STATES_A_SITE}}`;
/** This compiles and transforms the whole tree, and sends the minion one state. */
const ONE_STATE = ['state.sls_id', 'probe', 'probed', PILLAR, '--out=json'];
/** This sends the minion every state, and has it check them. The probe then ends the run. */
const WHOLE_CATALOG = ['state.apply', 'probed', PILLAR, 'failhard=True', '--out=json'];

export function transforms(): Promise<Row[]> {
  return withFleet({ files: SITES_TREE }, async (fleet) => {
    const viaMaster = (args: string[]) => () => fleet.salt('-t', '120', MINION, ...args);
    const masterless = () => fleet.saltCall('local', ...WHOLE_CATALOG);
    const row = (work: string, run: () => Promise<Finished>, scripts: string[]): Promise<Row> => {
      const side = (applied: string[]): Timed => ({
        // The probe fails on purpose, so its comment tells a right run and the exit code does not.
        run: async () => ({ ...(await run()), code: 0 }),
        prepare: () => prepareTree(fleet, applied),
        isRight: (stdout) =>
          stdout.includes('"__id__": "probe"') && stdout.includes('transformed') === applied.length > 0,
      });
      return ratioRow(work, ROUNDS, [side(scripts), side([])], { atMost: 1.25 });
    };
    return [
      await row('Cold compile of 10,000 states with ten transforms, over none', viaMaster(ONE_STATE), TEN),
      await row('The same until the minion has the whole catalog', viaMaster(WHOLE_CATALOG), TEN),
      await row('The same when half of the states are replaced or rewired', viaMaster(WHOLE_CATALOG), TEN_REWIRING),
      await row('The second without a master', masterless, TEN),
    ];
  });
}

/** The file differs each time, so no catalog is reused. */
function prepareTree(fleet: Fleet, scripts: readonly string[]): void {
  fs.rmSync(fleet.path('salt/_transforms'), { recursive: true, force: true });
  fleet.write({
    'salt/probed.sls': `# ${performance.now()}\ninclude: [sites]\nprobe:\n  test.configurable_test_state: [order: first, result: false]`,
    ...Object.fromEntries(scripts.map((script, index) => [`salt/_transforms/t${index}.mjs`, script])),
  });
}
