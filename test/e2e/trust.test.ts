import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { dict } from '@brine/core';
import { fromMaster, fromMinion, fromStranger, KeyFiles, KeyPair } from '@brine/transport';
import { fetchMasterKey, hear, MAX_MESSAGE_BYTES } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { announce, PlayedMinions } from '../support/played-minions';
import { Hold } from './hold';

const SECRET = 'the-password-of-db1';

const files = {
  'pillar/top.sls': "base: {'*': [own], db1: [secret], 'id:db1': [match: grain, secret]}",
  'pillar/own.sls': 'names: [{{ grains.id }}, {{ opts.id }}]',
  'pillar/secret.sls': `password: ${SECRET}`,
  'salt/served': 'for everyone',
};

let fleet, played;
beforeAll(async () => {
  fleet = await Fleet.create({ files });
  await fleet.startMaster();
  await fleet.startMinions({ db1: {} });
  played = new PlayedMinions(fleet);
});
afterEach(async () => {
  played.hangUp();
  expect(await fleet.json('salt', 'db1', 'test.ping')).toEqual({ db1: true });
  expect(fleet.daemon('db1').stderr).not.toContain('lost the master');
});
afterAll(() => fleet.remove());

describe('a connection without an accepted key', () => {
  const OUT_OF_TURN = 'is not a message that this connection may send now';

  test('can ask nothing before its hello', async () => {
    await expect(announce(played.stranger())).rejects.toThrow(OUT_OF_TURN);
  });

  test("cannot pass for a minion by showing that minion's public key", async () => {
    const { publicKey } = new KeyFiles(fleet.path('db1/etc/salt/pki/minion')).existing('minion');
    const other = new KeyPair();
    const borrowed = { publicKey, sharedKey: (peer) => other.sharedKey(peer) };
    await expect(played.dial('db1', borrowed)).rejects.toThrow('the proof does not fit the key');
  });

  test('is told when it speaks another version, and so is the master, once', async () => {
    const greet = (protocol) => played.stranger().request(fromStranger.greet, { protocol });
    await expect(greet(99)).rejects.toThrow('and the minion 99: upgrade the master');
    await expect(greet(0)).rejects.toThrow('and the minion 0: upgrade the minion');
    await fleet.waitForLog('master', 'and the minion 99: upgrade the master');
    expect(fleet.daemon('master').stderr.match(/turned a minion away/g)).toHaveLength(1);
  });

  test("gets nothing under another's id", async () => {
    const { channel, keyState } = await played.dial('db1');
    expect(keyState).toBe('denied');
    await expect(announce(channel)).rejects.toThrow(OUT_OF_TURN);
  });

  test('loses its open connection the moment that its key is rejected', async () => {
    const keys = new KeyPair();
    const before = await played.dial('fired', keys);
    await fleet.run('salt-key', '-y', '--include-accepted', '-r', 'fired');
    await expect(announce(before.channel)).rejects.toThrow('the key of fired was rejected');
    const after = await played.dial('fired', keys);
    await expect(after.channel.request(fromMinion.manifest, { saltenv: 'base' })).rejects.toThrow(OUT_OF_TURN);
  });
});

describe('an accepted minion', () => {
  test("cannot get another's pillar by naming it in its grains, its settings or its request", async () => {
    expect(await fleet.json('salt', 'db1', 'pillar.get', 'password')).toEqual({ db1: SECRET });
    const { channel } = await played.dial('nosy');
    const own = dict({ names: ['nosy', expect.not.stringContaining('db1')] });
    expect(await announce(channel, { id: 'db1' })).toEqual(own);
    expect(await channel.request(fromMinion.pillar, { id: 'db1' })).toEqual(own);
    expect(await fleet.json('salt', '--preview-target', '-G', 'id:db1')).toEqual(['db1']);
  });

  test('can fetch nothing outside the file roots', async () => {
    const { channel } = await played.dial('climber');
    const fetch = (path, saltenv = 'base') => channel.request(fromMinion.fileChunk, { saltenv, path, offset: 0 });
    expect(String(await fetch('served'))).toBe('for everyone');
    for (const path of [
      '../pillar/secret.sls',
      'a/../../pillar/secret.sls',
      fleet.path('pillar/secret.sls'),
      'served\0',
    ]) {
      await expect(fetch(path)).rejects.toThrow('no longer on the master');
    }
    await expect(fetch('secret.sls', '../pillar')).rejects.toThrow('no longer on the master');
  });

  test("is not sent another's job, and cannot answer it", async () => {
    const onJob = jest.fn();
    const channel = await played.join('forger', hear(fromMaster.job, onJob));
    const hold = new Hold(fleet, 'genuine');
    const genuine = fleet.json('salt', 'db1', 'cmd.run', hold.command);
    await hold.reached();
    const [jid] = Object.keys(await fleet.json('salt-run', 'jobs.active'));
    const ending = { outcome: 'returned', result: { value: 'forged', retcode: 0 } };
    await channel.request(fromMinion.end, { jid, ending, id: 'db1', minion: 'db1' });
    hold.release();
    expect(await genuine).toEqual({ db1: 'released' });
    expect(await fleet.json('salt-run', 'jobs.lookup_jid', jid)).toEqual({ db1: 'released' });
    expect(onJob).not.toHaveBeenCalled();
  });

  test('has one daemon: of two that join together, one is closed', async () => {
    const keys = new KeyPair();
    const twins = [(await played.dial('cloned', keys)).channel, (await played.dial('cloned', keys)).channel];
    await Promise.allSettled(twins.map((channel) => channel.request(fromMinion.report, { jids: [] })));
    expect((await Promise.race(twins.map(({ closed }) => closed))).reason).toContain('a newer connection');
    expect(twins.filter(({ isOpen }) => isOpen)).toHaveLength(1);
  });
});

describe('a bad message costs only its own connection', () => {
  test('one that is malformed', async () => {
    const channel = await played.join('garbled');
    await expect(channel.request(fromMinion.end, { jid: 7 })).rejects.toThrow(
      "the field 'jid' is missing or malformed",
    );
    await fleet.waitForLog('master', 'closed a connection of garbled');
  });

  test.each([
    ['its own limit', 2000, 'over its limit of 1024'],
    ['the limit of all messages', MAX_MESSAGE_BYTES + 2000, 'larger than any that this connection may send now'],
  ])('one that is over %s', async (_, size, reason) => {
    const unchecked = { ...fromStranger.greet, limit: Infinity };
    await expect(played.stranger().request(unchecked, Buffer.alloc(size))).rejects.toThrow(reason);
  });

  test.each([
    ['ret_port', () => ({ host: '127.0.0.1', port: fleet.returnPort })],
    ['publish_port', () => ({ host: '127.0.0.1', port: fleet.publishPort })],
    ["the operator's socket", () => ({ path: fleet.path('master/var/run/salt/master/brine/master.sock') })],
  ])('noise on %s', async (_, address) => {
    const socket = net.connect(address());
    await once(socket, 'connect');
    socket.on('error', () => undefined).resume();
    socket.write('GET / HTTP/1.0\r\n\r\n'.repeat(20));
    await new Promise((resolve) => socket.on('close', resolve));
    expect(fleet.daemon('master').isRunning).toBe(true);
  });
});

test.each([
  ['127.0.0.1', ['192.0.2.0/24', '::1', '127.0.0.1'], true],
  ['127.0.0.1', ['192.0.2.0/24', '127.0.0.2'], false],
  ['::ffff:127.0.0.1', ['127.0.0.0/8'], true],
  ['::ffff:127.0.0.1', ['10.0.0.0/8', '::1'], false],
])(
  'a master on %s with the allowed_addresses %j takes a connection from 127.0.0.1: %s',
  async (host, allowed, takes) => {
    const guarded = await Fleet.create({ master: { interface: host, allowed_addresses: allowed } });
    const outsiders = new PlayedMinions(guarded);
    try {
      await guarded.startMaster();
      const tries = [
        outsiders.stranger().request(fromStranger.greet, { protocol: 1 }),
        fetchMasterKey({ host: '127.0.0.1', port: guarded.publishPort }, new AbortController().signal),
      ];
      expect((await Promise.allSettled(tries)).map(({ status }) => status === 'fulfilled')).toEqual([takes, takes]);
    } finally {
      outsiders.hangUp();
      await guarded.remove();
    }
  },
);

test('keys, store, journal and socket are private', () => {
  const modes = {
    'master/etc/salt/pki/master': '700',
    'master/etc/salt/pki/master/brine-master.key': '600',
    'master/var/cache/salt/master/brine': '700',
    'master/var/cache/salt/master/brine/store.sqlite': '600',
    'master/var/run/salt/master/brine': '700',
    'master/var/run/salt/master/brine/master.sock': '600',
    'db1/etc/salt/pki/minion': '700',
    'db1/etc/salt/pki/minion/brine-minion.key': '600',
    'db1/var/cache/salt/minion/brine/journal': '600',
  };
  const modeOf = (file) => (fs.statSync(fleet.path(file)).mode & 0o777).toString(8);
  expect(Object.fromEntries(Object.keys(modes).map((file) => [file, modeOf(file)]))).toEqual(modes);
});
