import fs from 'node:fs';
import { dict } from '@brine/core';
import { awaitDecision, fromMinion } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';

const QUICK = { acceptance_wait_time: 0.2, recon_default: 100, recon_max: 200 };

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ master: { auto_accept: false } });
  await fleet.startMaster();
});
afterAll(() => fleet.remove());

const saltKey = (...args) => fleet.run('salt-key', ...args);
const masterFinger = async () => (await fleet.json('salt-key', '-F')).local['master.pub'];

/** The lists of `salt-key -L` in which `id` stands. */
async function listsOf(id) {
  return Object.entries(await fleet.json('salt-key', '-L')).flatMap(([list, ids]) => (ids.includes(id) ? [list] : []));
}

async function launchPending(id) {
  fleet.configureMinion(id, QUICK);
  fleet.launch(id);
  await fleet.waitForLog(id, 'has not yet accepted the key');
}

/** Presents the key in the folder `name` to the master. */
function knock(name, settings) {
  fleet.configureMinion(name, settings);
  return fleet.saltCall(name, 'test.ping');
}

test('a key is pending and gets nothing; accepting it takes effect at once, and so does deleting it', async () => {
  await launchPending('web1');
  const listing = 'Accepted Keys:\nDenied Keys:\nUnaccepted Keys:\nweb1\nRejected Keys:\n';
  expect(await saltKey('-L')).toMatchObject({ code: 0, stdout: listing });
  expect((await fleet.salt('*', 'test.ping')).code).toBe(2);

  expect((await saltKey('-y', '-a', 'web*')).stdout).toContain('Key for minion web1 accepted.');
  expect(await fleet.json('salt', '*', 'test.ping')).toEqual({ web1: true });

  expect((await saltKey('-y', '-d', 'web1')).stdout).toContain('Key for minion web1 deleted.');
  expect((await fleet.salt('*', 'test.ping')).code).toBe(2);
  await fleet.waitForLog('web1', 'the key of web1 was deleted');
  await waitFor('the key to be pending again', async () => (await listsOf('web1')).includes('minions_pre'));
  expect(fleet.daemon('web1').stderr.match(/running the job/g)).toHaveLength(1);
  await fleet.daemon('web1').stop();
});

test.each([
  ['its pillar', fromMinion.announce, { grains: dict(), opts: dict() }],
  ['jobs', fromMinion.report, { jids: [] }],
  ['a file', fromMinion.fileChunk, { saltenv: 'base', path: 'top.sls', offset: 0 }],
])('a pending key that asks for %s loses its connection', async (_, message, body) => {
  const { channel, keyState } = await new PlayedMinions(fleet).dial(`eager-${message.name}`);
  await expect(channel.request(message, body)).rejects.toThrow('is not a message that this connection may send now');
  expect([keyState, channel.isOpen]).toEqual(['pending', false]);
});

test('a pending key can make the master hold only one request', async () => {
  const { channel } = await new PlayedMinions(fleet).dial('impatient');
  const asked = [1, 2].map(() => channel.request(awaitDecision, null));
  await expect(Promise.all(asked)).rejects.toThrow('is not a message that this connection may send now');
});

test('a rejected key is told so, and is accepted only when that is asked for by name', async () => {
  await launchPending('web2');
  expect((await saltKey('-y', '-r', 'web2')).code).toBe(0);
  await fleet.waitForLog('web2', 'the master has rejected the key of web2');
  expectRefusal(await saltKey('-y', '-a', 'web2'), 1, 'does not match any unaccepted keys');
  expect(await listsOf('web2')).toEqual(['minions_rejected']);

  await saltKey('-y', '--include-rejected', '-a', 'web2');
  await fleet.waitForMinion('web2');
  await fleet.daemon('web2').stop();
});

test('without -y, only a yes changes a key', async () => {
  expectRefusal(await knock('asked'), 1, 'has not yet accepted the key of asked');
  const answer = (input) => fleet.start('salt-key', 'master', ['-a', 'asked'], { input }).finished;
  expect([(await answer('')).code, (await answer('n\n')).code, await listsOf('asked')]).toEqual([
    1,
    1,
    ['minions_pre'],
  ]);
  expect([(await answer('y\n')).code, await listsOf('asked')]).toEqual([0, ['minions']]);
});

test('a second key for a known id is denied and listed, and the first goes on', async () => {
  await knock('db1');
  await saltKey('-y', '-a', 'db1');
  expectRefusal(await knock('twin', { id: 'db1' }), 1, 'the master knows another key for db1');
  expect((await knock('db1')).code).toBe(0);

  const fingerOf = async (name) =>
    (await fleet.saltCall(name, '--local', '--out=newline_values_only', 'key.finger')).stdout.trim();
  const [first, second] = [await fingerOf('db1'), await fingerOf('twin')];
  expect(first).toMatch(/^[0-9a-f]{2}(:[0-9a-f]{2}){31}$/);
  expect(await fleet.json('salt-key', '-f', 'db1')).toEqual({
    minions: { db1: first },
    minions_denied: { db1: second },
  });
});

test('with the wrong master_finger a minion neither pins the key nor shows its own', async () => {
  const wrong = `${'00:'.repeat(31)}00`;
  expectRefusal(await knock('careful', { master_finger: wrong }), 1, 'which is not the master_finger');
  expect([fleet.read('careful/etc/salt/pki/minion/brine-pinned-master.pub'), await listsOf('careful')]).toEqual([
    undefined,
    [],
  ]);

  await knock('careful', { master_finger: await masterFinger() });
  expect(await listsOf('careful')).toEqual(['minions_pre']);
});

test('salt-key works while the master is down, and the master then honours it', async () => {
  await knock('early');
  await fleet.daemon('master').stop();
  expect((await saltKey('-y', '-a', 'early')).code).toBe(0);
  expect(await listsOf('early')).toEqual(['minions']);
  await fleet.startMaster();
  expect((await knock('early')).code).toBe(0);
});

test('a master with a new key is not believed until the pin is removed, and auto_accept admits a new minion', async () => {
  await knock('loyal');
  await fleet.daemon('master').stop();
  fs.rmSync(fleet.path('master/etc/salt/pki/master/brine-master.key'));
  fleet.write({ 'master/master.d/open.conf': 'auto_accept: true' });
  await fleet.startMaster();

  const pin = fleet.path('loyal/etc/salt/pki/minion/brine-pinned-master.pub');
  const message = `${await masterFinger()}, not the one that this minion pinned. If its key was really replaced, remove ${pin}`;
  expectRefusal(await knock('loyal'), 1, message);
  fs.rmSync(pin);
  expect([(await knock('loyal')).code, (await knock('new')).code, await listsOf('new')]).toEqual([0, 0, ['minions']]);
});
