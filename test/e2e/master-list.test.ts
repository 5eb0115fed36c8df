import fs from 'node:fs';
import { Simulator } from '../simulator/simulator';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

// Two masters with a store each and one key: enough to see where a minion goes.
const HOSTS = { first: '127.0.0.1', second: '127.0.0.2' };
const master = Object.values(HOSTS);
const PKI_DIR = 'etc/salt/pki/master';

let fleet;
const masters = {};

const run = (name, command, ...args) => fleet.start(command, name, args).finished;

async function startMaster(name) {
  masters[name] = fleet.start('salt-master', name, []);
  await waitFor(`${name} to answer`, async () => (await run(name, 'salt-run', 'jobs.active')).code === 0);
}

async function askThrough(name, ...call) {
  const ask = () => run(name, 'salt', '--out=json', 'web1', ...call).then(({ code, stdout }) => code === 0 && stdout);
  return JSON.parse(await waitFor(`web1 to answer through ${name}`, ask)).web1;
}

async function call(...args) {
  return JSON.parse((await fleet.saltCall('web1', '--out=json', ...args)).stdout).local;
}

beforeAll(async () => {
  fleet = await Fleet.create();
  for (const [name, host] of Object.entries(HOSTS)) {
    const network = { interface: host, ret_port: fleet.returnPort, heartbeat_interval: 1 };
    fleet.configure(name, 'master', { ...network, auto_accept: true, ...fleet.roots });
  }
  await startMaster('first');
  fs.cpSync(fleet.path('first', PKI_DIR), fleet.path('second', PKI_DIR), { recursive: true });
  await startMaster('second');
  fleet.configureMinion('web1', { master, master_type: 'failover', recon_default: 100 });
  fleet.launch('web1');
});
afterAll(async () => {
  await Promise.all(Object.values(masters).map((each) => each.stop('SIGKILL')));
  await fleet.remove();
});

test('--check-config says how the list is used', async () => {
  const { code, stdout } = await run('web1', 'salt-minion', '--check-config');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^note: .*one master at a time, trying in order: 127.0.0.1:/),
  ]);
});

test('a minion takes the first master, and can tell', async () => {
  expect(await askThrough('first', 'config.get', 'master_list')).toEqual(master);
  const questions = ['status.master,status.ping_master', HOSTS.second, ',', HOSTS.second];
  expect(await askThrough('first', ...questions)).toEqual({ 'status.master': false, 'status.ping_master': true });
  expect(await askThrough('first', 'status.master', `master=${HOSTS.first}`)).toBe(true);
  expect((await run('second', 'salt-key', '--out=json')).stdout).not.toContain('web1');
});

test('the daemon, a running salt-call and simulated minions move when that master is killed', async () => {
  const hold = new Hold(fleet, 'moving');
  const fetched = { 'file.managed': [{ name: fleet.path('fetched') }, { source: 'salt://motd' }] };
  const states = { wait: { 'cmd.run': [{ name: hold.command }] }, fetched };
  fleet.write({ 'salt/moving.sls': JSON.stringify(states), 'salt/motd': 'hello' });
  const simulator = await Simulator.start(fleet, { count: 3, settings: { master } });
  try {
    await simulator.connect();
    const calling = fleet.saltCall('web1', 'state.apply', 'moving');
    await hold.reached();
    await masters.first.stop('SIGKILL');
    hold.release();
    expect([(await calling).code, fleet.read('fetched'), hold.runs]).toEqual([0, 'hello', 1]);
    await waitFor('sim2 to move', async () => (await run('second', 'salt', 'sim2', 'test.ping')).code === 0);
  } finally {
    await simulator.stop();
  }
  expect(await askThrough('second', 'grains.get', 'master')).toBe(HOSTS.second);
  expect(await call('status.ping_master', HOSTS.first)).toBe(false);
});

test('the daemon moves back when the second stops', async () => {
  await startMaster('first');
  await masters.second.stop();
  expect(await askThrough('first', 'config.get', 'master')).toBe(HOSTS.first);
  await startMaster('second');
});

test('a frozen first master is left by the daemon, and passed over by salt-call', async () => {
  masters.first.signal('SIGSTOP');
  const { stdout, stderr } = await fleet.saltCall('web1', '--out=json', 'grains.get', 'master');
  expect(JSON.parse(stdout).local).toBe(HOSTS.second);
  expect(stderr).toContain(`${HOSTS.first}:${fleet.returnPort}: it did not answer in time; trying the next master`);
  expect(await askThrough('second', 'test.ping')).toBe(true);
  await fleet.waitForLog('web1', 'the link went silent');
});
