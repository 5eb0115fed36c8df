import { Fleet } from '../support/fleet';
import { Simulator } from './simulator';

const files = {
  'pillar/top.sls': "base: {'*': [own]}\n",
  'pillar/own.sls': 'port: {{ 8000 + grains.number }}\n',
  'salt/top.sls': "base: {'*': [app]}\n",
  'salt/app.sls': '{% for n in range(30) %}\nport{{ pillar.port }}-{{ n }}: test.nop\n{% endfor %}\n',
};

let fleet, simulator;
beforeAll(async () => {
  fleet = await Fleet.create({ files });
  await fleet.startMaster();
  simulator = await Simulator.start(fleet, { count: 10 });
  await simulator.connect();
});
afterAll(async () => {
  await simulator?.stop();
  await fleet.remove();
});

test('each simulated minion has its own key, grains, pillar and catalog', async () => {
  const { minions } = await fleet.json('salt-key', '--finger-all');
  expect(new Set(Object.values(minions)).size).toBe(10);
  const runs = await fleet.json('salt', 'G@role:db and not I@port:8001', 'state.apply');
  expect(Object.keys(runs)).toEqual(['sim6']);
  const expected = Array.from({ length: 30 }, (_, n) => `port8006-${n}`);
  expect(Object.values(runs.sim6).map(({ __id__ }) => __id__)).toEqual(expected);
});

test('they all come back after the master restarts', async () => {
  await fleet.daemon('master').stop();
  await simulator.untilConnected(0);
  await fleet.startMaster();
  await simulator.untilConnected(10);
  expect(await fleet.json('salt', '*', 'test.ping')).toEqual(Object.fromEntries(simulator.ids.map((id) => [id, true])));
});
