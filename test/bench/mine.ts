import { isDict } from '@brine/core';
import { connectToMaster, fromOperator } from '@brine/transport';
import { ROLES } from '../simulator/facts';
import { Simulator } from '../simulator/simulator';
import { Fleet } from '../support/fleet';
import { callOf } from '../support/operator';
import { medianTimes, occurrences, ratioRow, type Row, type Timed } from './measure';

const MINIONS = 5000;
const ROUNDS = 41;
const NAME = 'fqdn';

const TARGETS = [
  { expression: 'sim*', matched: MINIONS },
  { expression: 'G@role:web', matched: MINIONS / ROLES.length },
  { expression: 'sim4999', matched: 1 },
];

/** `mine.get` beside the listing of the minions that its target matches, each as a round trip to a real master. */
export async function mine(): Promise<Row[]> {
  const fleet = await Fleet.create();
  const simulator = await Simulator.start(fleet, { count: MINIONS });
  try {
    await fleet.startMaster();
    await simulator.connect();
    const sent = await fleet.salt('-t', '60', 'sim*', 'mine.send', NAME);
    if (sent.code !== 0) throw new Error(`not every minion has published: ${sent.stderr}`);
    const rows: Row[] = [];
    for (const target of TARGETS) rows.push(await trial(fleet, target));
    return [...rows, await asCommands(fleet)];
  } finally {
    await simulator.stop();
    await fleet.remove();
  }
}

async function trial(fleet: Fleet, { expression, matched }: (typeof TARGETS)[number]): Promise<Row> {
  const master = await connectToMaster(fleet.path('master/var/run/salt/master'));
  const matching = counting(matched, async () => {
    const selection = await master.request(fromOperator.preview, { expression, type: 'compound' });
    return selection.kind === 'selected' ? selection.minions.length : 0;
  });
  const getting = counting(matched, async () => {
    const call = callOf('mine.get', [expression, NAME, 'compound']);
    const { value } = await master.request(fromOperator.runner, { call, user: 'bench' });
    return isDict(value) ? value.size : 0;
  });
  const [get = NaN, match = NaN] = await medianTimes(ROUNDS, getting, matching).finally(() =>
    master.lose('it is done'),
  );
  const work = `mine.get of ${expression}, ${matched} of ${MINIONS} minions / matching it`;
  return {
    work,
    figures: `${get.toFixed(1)} ms / ${match.toFixed(1)} ms`,
    value: get / match,
    unit: '×',
    bound: { atMost: 2 },
  };
}

function asCommands(fleet: Fleet): Promise<Row> {
  const getting: Timed = {
    run: () => fleet.run('salt-run', 'mine.get', 'sim*', NAME),
    isRight: (stdout) => occurrences(stdout, '.example.com') === MINIONS,
  };
  const matching: Timed = {
    run: () => fleet.salt('sim*', '--preview-target'),
    isRight: (stdout) => occurrences(stdout, '- sim') === MINIONS,
  };
  return ratioRow('salt-run mine.get of all / salt --preview-target', 15, [getting, matching], { atMost: 2 });
}

function counting(expected: number, count: () => Promise<number>): Timed {
  return {
    run: async () => ({ code: 0, stdout: String(await count()), stderr: '' }),
    isRight: (stdout) => stdout === String(expected),
  };
}
