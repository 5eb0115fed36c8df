import { BrineError, silentLogger } from '@brine/core';
import { freePortPair } from '../../../../test/support/ports';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { waitFor } from '../../../../test/support/wait';
import { answer, routes } from '../channel/message';
import { KeyFiles } from '../keys/key-files';
import { fingerprint, KeyPair } from '../keys/key-pair';
import { serveMasterKey } from './key-port';
import { MinionListener } from './listener';
import { MasterLink } from './master-link';
import { MasterTrust } from './master-trust';
import { fromMinion } from './messages';

const host = '127.0.0.1';
const sharedKeys = new KeyPair();
const never = () => new Promise(() => undefined);

let folder, opened, warnings, channels;
beforeEach(() => ([folder, opened, warnings, channels] = [scratchFolder(), [], [], []]));
afterEach(() => {
  jest.useRealTimers();
  for (const each of opened) each.close();
  removeFolder(folder);
});

/** Holds the link's patience still, and leaves sockets and pulses to the real clock. */
function stopTheClock() {
  const real = ['Date', 'hrtime', 'nextTick', 'performance', 'queueMicrotask'];
  jest.useFakeTimers({ doNotFake: [...real, 'setImmediate', 'clearImmediate', 'setInterval', 'clearInterval'] });
}

async function absentMaster() {
  const [port, keyPort] = await freePortPair();
  return { host, port, keyPort };
}

async function startMaster({ keys = sharedKeys, onHello = () => 'accepted', onReport = () => null } = {}) {
  const master = { ...(await absentMaster()), hellos: [], reports: 0 };
  const admit = async ({ channel }) => {
    master.hellos.push(channel);
    channel.serve(routes(answer(fromMinion.report, () => onReport(++master.reports))), null);
    return onHello(master.hellos.length);
  };
  const address = { host, port: master.port };
  opened.push(await MinionListener.open({ address, allowed: [], pulseMs: 60_000, keys, log: silentLogger, admit }));
  opened.push(await serveMasterKey({ host, port: master.keyPort }, keys.publicKey, []));
  return master;
}

function linkTo(...masters) {
  const link = new MasterLink({
    ...{ masters, id: 'web1', role: 'daemon', keys: new KeyPair() },
    trust: new MasterTrust(new KeyFiles(folder), undefined),
    log: { info: () => undefined, warn: (line) => warnings.push(line) },
    waits: { afterLoss: 1, longest: 1, afterRefusal: 1 },
    onConnect(channel, master) {
      channels.push({ channel, master, othersOpen: channels.filter((each) => each.channel.isOpen).length });
      return channel.request(fromMinion.report, { jids: [] });
    },
  });
  opened.unshift(link);
  return link;
}

const refuse = () => {
  throw new BrineError('the database is down');
};

test('one round passes over masters that are down, refuse or have another key, and says why', async () => {
  new KeyFiles(folder).pinMaster(sharedKeys.publicKey);
  const keys = new KeyPair();
  const bad = [
    await absentMaster(),
    await startMaster({ onHello: refuse }),
    await startMaster({ onReport: refuse }),
    await startMaster({ keys }),
    await startMaster({ onHello: () => 'rejected' }),
  ];
  const good = await startMaster();
  await linkTo(...bad, good).connect();
  expect(channels.at(-1)).toMatchObject({ master: good, othersOpen: 0 });
  expect(warnings).toEqual(
    [
      `cannot reach the master at ${host}:${bad[0].port}: the connection was refused; trying the next master`,
      `${host}:${bad[1].port}: the database is down`,
      `${host}:${bad[2].port}: the database is down`,
      `${fingerprint(keys.publicKey)}, not the one that this minion pinned. A minion's masters must share one store`,
      'the master has rejected the key of web1',
    ].map((text) => expect.stringContaining(text)),
  );
});

test('a command fails after one round when no master is there, and names each', async () => {
  const masters = [await absentMaster(), await startMaster({ onHello: refuse })];
  const fault = await linkTo(...masters)
    .connectPatiently()
    .catch(String);
  expect(fault).toMatch(new RegExp(`no master took this minion: .*${masters[0].keyPort}.*; .*the database is down`));
  expect(masters[1].hellos).toHaveLength(1);
});

test('the link moves at every loss, and never has two connections', async () => {
  const [a, b] = [await startMaster(), await startMaster()];
  const link = linkTo(a, b);
  void link.keepConnected();
  for (const [index, master] of [a, b, a, b].entries()) {
    await waitFor('a connection', () => channels.length > index && link.channel);
    expect(channels[index]).toMatchObject({ master, othersOpen: 0 });
    master.hellos.at(-1).close('the master is stopping');
  }
});

test.each([
  ['hello', { onHello: never }, 3000, (master) => master.hellos.length],
  ['report', { onReport: never }, 15_000, (master) => master.reports],
])('a master that leaves the %s unanswered is hung up on', async (_, behaviour, patience, countAsked) => {
  const [stalled, good] = [await startMaster(behaviour), await startMaster()];
  stopTheClock();
  const connecting = linkTo(stalled, good).connect();
  await waitFor('the question', () => countAsked(stalled) === 1);
  jest.advanceTimersByTime(patience);
  await connecting;
  await stalled.hellos[0].closed;
  expect(channels.at(-1)).toMatchObject({ master: good, othersOpen: 0 });
  expect(warnings).toEqual([expect.stringContaining(`${stalled.port}: it did not answer in time`)]);
});

test('a busy master gets longer in the next round', async () => {
  let admit;
  const busy = await startMaster({ onHello: () => new Promise((resolve) => (admit = resolve)) });
  const link = linkTo(busy, await absentMaster());
  stopTheClock();
  const connecting = link.connectPatiently();
  for (const [hellos, waited] of [
    [1, 3000],
    [2, 8000],
  ]) {
    await waitFor('a hello', () => busy.hellos.length === hellos);
    jest.advanceTimersByTime(waited);
  }
  admit('accepted');
  await connecting;
  expect([busy.hellos.length, channels.length]).toEqual([2, 1]);
});
