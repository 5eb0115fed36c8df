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

/** Five rules and five defaults. Each state is read by at least three of them, and changed by at least two. */
const TRANSFORMS = [
  rule('*', "args.runas === 'nobody'"),
  rule('*', "name.includes('..')"),
  rule('file.*', "/[2367]$/.test(args.mode ?? '')"),
  rule('file.managed', "args.source?.startsWith('http') && !args.source_hash"),
  rule('cmd.run', "name.includes('curl')"),
  preset('*', 1, "...(state.id === 'probe' ? { comment: 'transformed' } : { failhard: false })"),
  preset('file.managed', 2, "mode: '0640'"),
  preset('file.managed', 3, 'show_changes: false'),
  preset('file.directory', 4, "mode: '0750'"),
  preset('cmd.run', 5, 'timeout: 60'),
];

/** `state.sls_id` compiles and transforms the whole tree, and then runs one state, so the compile is what is timed. */
export function transforms(): Promise<Row[]> {
  return withFleet({ files: SITES_TREE }, async (fleet) => {
    const args = ['state.sls_id', 'probe', 'probed', `pillar={sites: ${STATES / STATES_A_SITE}}`, '--out=json'];
    const pair = (run: () => Promise<Finished>): [Timed, Timed] => [
      { run, prepare: () => prepareTree(fleet, TRANSFORMS), isRight: (stdout) => stdout.includes('transformed') },
      { run, prepare: () => prepareTree(fleet, []), isRight: (stdout) => stdout.includes('as written') },
    ];
    const work = 'Cold compile of 10,000 states with ten transforms, over none';
    return [
      await ratioRow(
        work,
        ROUNDS,
        pair(() => fleet.salt('-t', '120', MINION, ...args)),
        { atMost: 1.25 },
      ),
      await ratioRow(
        'The same without a master',
        ROUNDS,
        pair(() => fleet.saltCall('local', ...args)),
      ),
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
