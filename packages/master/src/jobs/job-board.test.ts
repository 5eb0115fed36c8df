import { dict, silentLogger } from '@brine/core';
import { SqliteStore } from '@brine/store';
import { parseTarget } from '@brine/target';
import { Channel, fromMaster, hear, routes } from '@brine/transport';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { waitFor } from '../../../../test/support/wait';
import { ALONE } from '../cluster/cluster';
import { EventBus } from '../events';
import { Session } from '../fleet/session';
import { JobBoard } from './job-board';

const RETURNED = { outcome: 'returned', result: { value: true, retcode: 0 } };

let folder, store, board, daemon, offers;
beforeEach(() => {
  folder = scratchFolder();
  store = new SqliteStore(folder);
  [daemon, offers] = [undefined, []];
  const daemonOf = () => (daemon?.channel.isOpen ? daemon : undefined);
  board = new JobBoard({
    store,
    roster: { daemonOf, isConnected: () => daemonOf() !== undefined },
    cluster: ALONE,
    events: new EventBus(),
    siteDigest() {},
    sources: { stamp: () => ({}) },
    sealingKey: new Uint8Array(32),
    log: silentLogger,
  });
});
afterEach(async () => {
  jest.useRealTimers();
  daemon = undefined;
  board.close();
  await store.close();
  removeFolder(folder);
});

/** Connects the minion `web`, which only notes what it is offered. */
function connect(onJob = ({ jid }) => offers.push(jid)) {
  const masterEnd = new Channel({ send: (bytes) => minionEnd.receive(bytes), close() {} }, silentLogger);
  const minionEnd = new Channel({ send: (bytes) => masterEnd.receive(bytes), close() {} }, silentLogger);
  minionEnd.serve(routes(hear(fromMaster.job, onJob)), null);
  daemon = new Session('web', 'daemon', masterEnd);
  return daemon;
}

async function dispatch(waitsUntil) {
  const watched = { jid: undefined, outcomes: [] };
  const calls = [{ fun: 'test.ping', args: [], kwargs: dict() }];
  await board.dispatch({
    job: { calls, target: 'web', targetType: 'glob', user: 'ops', waitsUntil },
    target: parseTarget('web', { type: 'glob' }),
    minions: ['web'],
    missing: [],
    patienceMs: 0,
    watcher: {
      started: (jid) => (watched.jid = jid),
      progress() {},
      ended: (_, { outcome }) => watched.outcomes.push(outcome),
    },
  });
  return watched;
}

const endingOf = async (jid) => (await store.part({ jid, minion: 'web' })).ending;
const take = (jid) => board.grant(daemon, jid, 7);
const inAnHour = () => Date.now() + 3_600_000;

async function lostJob(results = []) {
  connect();
  const watched = await dispatch();
  await take(watched.jid);
  board.takeProgress('web', { jid: watched.jid, total: 2, results });
  daemon.channel.lose('the cable was cut');
  await waitFor('the job to be lost', () => watched.outcomes.includes('lost'));
  return watched;
}

test('a job is stored before it is offered, is granted once, and its ending is heard once', async () => {
  let stored;
  connect(({ jid }) => (stored = store.job(jid)));
  const { jid, outcomes } = await dispatch();
  expect(await stored).toMatchObject({ jid });
  expect(await Promise.all([take(jid), take(jid)])).toEqual([true, false]);
  await Promise.all([board.takeEnding('web', jid, RETURNED), board.takeEnding('web', jid, { outcome: 'killed' })]);
  expect([outcomes, await endingOf(jid), board.runningParts()]).toEqual([['returned'], RETURNED, []]);
  expect(await take(jid)).toBe(false);
});

test('an offer ends with its connection, and cannot be taken on the next', async () => {
  connect();
  const { jid, outcomes } = await dispatch();
  daemon.channel.lose('the cable was cut');
  await daemon.channel.closed;
  connect();
  expect(await take(jid)).toBe(false);
  await waitFor('the outcome', () => outcomes.length > 0);
  expect([outcomes, (await endingOf(jid)).outcome]).toEqual([['not connected'], 'not connected']);
});

test('a lost job runs on when its minion comes back with it, and its return replaces the loss', async () => {
  const { jid, outcomes } = await lostJob();
  await board.reconcile(connect(), new Set([jid]));
  expect([await endingOf(jid), board.runningParts().length]).toEqual([undefined, 1]);
  await board.takeEnding('web', jid, RETURNED);
  expect([await endingOf(jid), outcomes]).toEqual([RETURNED, ['lost']]);
});

test('a lost job that its minion has forgotten is interrupted, keeps its states, and is not offered again', async () => {
  const fields = dict({ result: true });
  const { jid } = await lostJob([{ key: 'first', fields }]);
  await board.reconcile(connect(), new Set());
  await board.offerWaiting('web');
  expect(await endingOf(jid)).toMatchObject({ outcome: 'interrupted', result: { value: dict({ first: fields }) } });
  expect(offers).toEqual([jid]);
});

test.each([
  ['large', 'x'.repeat(40 * 2 ** 20)],
  ['deep', Array.from({ length: 252 }).reduce((inner) => [inner], null)],
])('a job whose states are too %s to pass on is lost without them', async (_, changes) => {
  const { jid } = await lostJob([{ key: 'first', fields: dict({ changes }) }]);
  expect(Object.keys(await endingOf(jid))).toEqual(['outcome', 'reason']);
});

test.each([
  ['jobs', 4100, '', 4096],
  ['bytes of arguments', 5, 'x'.repeat(10 * 2 ** 20), 3],
])("a minion's own %s have a bound, also when they arrive together", async (_, count, word, allowed) => {
  const register = () => board.register(daemon, [{ fun: 'test.echo', args: [word], kwargs: dict() }], 'root');
  connect();
  const answers = await Promise.allSettled(Array.from({ length: count }, register));
  expect(answers.filter(({ status }) => status === 'fulfilled')).toHaveLength(allowed);
});

test('a return that the store cannot take is shown all the same, and not confirmed', async () => {
  connect();
  const { jid, outcomes } = await dispatch();
  await take(jid);
  jest.spyOn(store, 'updatePart').mockRejectedValueOnce(new Error('the disk is full'));
  await expect(board.takeEnding('web', jid, RETURNED)).rejects.toThrow('the disk is full');
  await board.takeEnding('web', jid, RETURNED);
  expect([outcomes, await endingOf(jid)]).toEqual([['returned'], RETURNED]);
});

describe('a job that waits', () => {
  test('is offered after the one before it has ended, and granted once', async () => {
    const [first, second] = [await dispatch(inAnHour()), await dispatch(inAnHour())];
    connect();
    await board.offerWaiting('web');
    expect(await Promise.all([take(first.jid), take(first.jid)])).toEqual([true, false]);
    expect(offers).toEqual([first.jid]);
    await board.takeEnding('web', first.jid, RETURNED);
    expect([offers, first.outcomes]).toEqual([[first.jid, second.jid], ['not connected']]);
  });

  test('is not offered to a minion that comes back while it runs the one before', async () => {
    const [first] = [await dispatch(inAnHour()), await dispatch(inAnHour())];
    connect();
    await take(first.jid);
    daemon.channel.lose('the cable was cut');
    await board.reconcile(connect(), new Set([first.jid]));
    await board.offerWaiting('web');
    expect(offers).toEqual([]);
  });

  test('is offered although the one before it was cancelled on its way, or its minion was full', async () => {
    jest.useFakeTimers({ doNotFake: ['setImmediate'] });
    const [first, second] = [await dispatch(inAnHour()), await dispatch(inAnHour())];
    connect();
    await board.offerWaiting('web');
    await store.withdrawOffer(first.jid, Date.now(), { outcome: 'not connected' });
    expect(await take(first.jid)).toBe(false);
    await jest.advanceTimersToNextTimerAsync();
    await board.takeRefusal(daemon, { jid: second.jid, reason: 'it is full', isForNow: true });
    await jest.advanceTimersToNextTimerAsync();
    expect(offers).toEqual([first.jid, second.jid, second.jid]);
  });

  test('goes on waiting for a minion that is slow or stopping, but not for one that does not match', async () => {
    connect();
    const [slow, stopping] = [await dispatch(inAnHour()), await dispatch(inAnHour())];
    await board.takeRefusal(daemon, { jid: stopping.jid, reason: 'it is stopping', isForNow: true });
    await waitFor('the offer to lapse', () => slow.outcomes.length > 0);
    expect(await take(slow.jid)).toBe(true);
    await board.takeRefusal(daemon, { jid: stopping.jid, reason: 'no match', isForNow: false });
    expect([await endingOf(stopping.jid), await take(stopping.jid)]).toEqual([
      { outcome: 'declined', reason: 'no match' },
      false,
    ]);
  });

  test('is neither offered nor granted when its time is up', async () => {
    const { jid } = await dispatch(Date.now() - 1);
    connect();
    await board.offerWaiting('web');
    expect([offers, await take(jid)]).toEqual([[], false]);
  });
});

test('a master that is stopping gives up no minion for lost, however long it takes to stop', async () => {
  connect();
  const { jid, outcomes } = await dispatch();
  await take(jid);
  jest.useFakeTimers({ doNotFake: ['performance', 'setImmediate', 'nextTick'] });
  const declared = jest.spyOn(store, 'declarePart');
  daemon.channel.lose('the master is stopping');
  await daemon.channel.closed;
  board.close();
  await jest.advanceTimersByTimeAsync(60_000);
  expect([declared.mock.calls, outcomes]).toEqual([[], []]);
});
