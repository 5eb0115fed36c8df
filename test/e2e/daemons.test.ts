import { once } from 'node:events';
import net from 'node:net';
import { Fleet } from '../support/fleet';
import { expectRefusal } from './expectations';
import { Hold } from './hold';

let fleet;
beforeEach(async () => {
  fleet = await Fleet.create();
  fleet.configureMinion('web1', { recon_default: 100, recon_max: 200 });
});
afterEach(() => fleet.remove());

const DAEMONS = [
  ['master', 'master'],
  ['minion', 'web1'],
];

test('a minion may start before its master, reconnects after a restart, and both stop cleanly', async () => {
  const minion = fleet.launch('web1');
  await fleet.waitForLog('web1', 'cannot reach the master');
  await fleet.startMaster();
  await fleet.waitForMinion('web1');
  expect(fleet.read('web1/var/run/salt-minion.pid')).toBe(`${minion.pid}\n`);
  expectRefusal(await fleet.start('salt-minion', 'web1', []).finished, 1, 'another minion already uses');

  expect((await fleet.daemon('master').stop()).code).toBe(0);
  expect(fleet.read('master/var/run/salt-master.pid')).toBeUndefined();
  await fleet.startMaster();
  await fleet.waitForMinion('web1');

  expect((await minion.stop()).code).toBe(0);
  expect(fleet.read('web1/var/run/salt-minion.pid')).toBeUndefined();
  for (const { stderr } of [minion, fleet.daemon('master')]) expect(stderr).not.toContain('[ERROR');
});

test('on SIGTERM a minion takes no new job, and returns the one that it has', async () => {
  await fleet.startMaster();
  await fleet.startMinions({ web1: {} });
  const hold = new Hold(fleet, 'last');
  const last = fleet.json('salt', 'web1', 'cmd.run', hold.command);
  await hold.reached();
  const stopped = fleet.daemon('web1').stop();
  await fleet.waitForLog('web1', 'stopping on SIGTERM');
  expectRefusal(await fleet.salt('web1', 'test.ping'), 1, '[Declined] It is stopping.');
  hold.release();
  expect([await last, (await stopped).code]).toEqual([{ web1: 'released' }, 0]);
});

test('each command says when the master is down', async () => {
  expectRefusal(await fleet.salt('*', 'test.ping'), 1, 'the master is not running');
  expectRefusal(await fleet.run('salt-run', 'jobs.active'), 1, 'the master is not running');
  expectRefusal(await fleet.saltCall('web1', 'test.ping'), 1, 'cannot reach the master');
});

test.each([
  ['publish_port', () => fleet.publishPort],
  ['ret_port', () => fleet.returnPort],
])('a master whose %s is in use says so', async (setting, portOf) => {
  const squatter = net.createServer().listen(portOf(), '127.0.0.1');
  await once(squatter, 'listening');
  const finished = await fleet.launch('master').finished.finally(() => squatter.close());
  expectRefusal(finished, 1, `127.0.0.1:${portOf()} (${setting}): the port is in use`);
});

test.each([
  ['key', 'etc/salt/pki/minion/brine-minion.key', 'is damaged'],
  ['journal', 'var/cache/salt/minion/brine/journal', 'is not a journal'],
])('a minion whose %s is damaged says so, and exits', async (_, file, message) => {
  fleet.write({ [`web1/${file}`]: 'rubbish' });
  expectRefusal(await fleet.launch('web1').finished, 1, message);
});

test('--check-config names an external pillar that the site has only in Python', async () => {
  fleet.write({
    'master/master.d/extra.conf': 'ext_pillar: [cmdb: {}, ported: {}]',
    'salt/_pillar/cmdb.py': '',
    'salt/_pillar/ported.mjs': '',
  });
  const { stdout } = await fleet.run('salt-master', '--check-config');
  expect(stdout).toMatch(/^warning: the ext_pillar 'cmdb' would fail .* cannot run _pillar\/cmdb.py\nThe daemon can/);
});

describe.each(DAEMONS)('the config of a %s', (role, name) => {
  const addConfig = (text) => fleet.write({ [`${name}/${role}.d/extra.conf`]: text });
  const check = () => fleet.start(`salt-${role}`, name, ['--check-config']).finished;

  test('that is not YAML is named, with its line', async () => {
    addConfig('color: true\n  oops: here\n');
    expectRefusal(await fleet.launch(name).finished, 1, `${role}.d/extra.conf:2`);
  });

  test('with fatal settings has them all named at once, by the daemon and by --check-config', async () => {
    addConfig('open_mode: true\nmaster_tops: {ext_nodes: lookup}\n');
    for (const finished of [await fleet.launch(name).finished, await check()]) {
      expectRefusal(finished, 1, 'open_mode');
      expectRefusal(finished, 1, 'master_tops');
    }
  });

  test('gets every fault named by --check-config, past bad values and inside good ones', async () => {
    addConfig(`state_output: filter
open_mode: true
pillar_source_merging_strategy: aggregate
renderer: mako|yaml
output: table
nodegroups: {fine: 'web*', ranged: 'R@%cluster'}
db: {password: 'sdb://vault/db'}
state_events: true
user: no-such-user
`);
    const { code, stdout } = await check();
    expect(code).toBe(1);
    expect(
      [...stdout.matchAll(/^(\w+): .*extra\.conf:(\d).*?'(.+?)'/gm)].map((found) => found.slice(1).join(' ')).sort(),
    ).toEqual([
      'fatal 1 state_output',
      'fatal 2 open_mode',
      'fatal 3 pillar_source_merging_strategy',
      'fatal 9 user',
      'warning 4 renderer',
      'warning 5 output',
      'warning 6 nodegroups:ranged',
      'warning 7 db',
      'warning 7 db:password',
      'warning 8 state_events',
    ]);
  });

  test('with an unknown setting gets a warning from --check-config, which starts nothing', async () => {
    addConfig('no_such_setting: 1\n');
    expect(await check()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^warning: .*no_such_setting/) });
    expect(fleet.read(`${name}/etc/salt/pki/${role}/brine-${role}.key`)).toBeUndefined();
  });
});
