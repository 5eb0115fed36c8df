import { dict, silentLogger } from '@brine/core';
import { SqliteStore } from '@brine/store';
import { parseTarget } from '@brine/target';
import { answer, Channel, fromMaster, routes } from '@brine/transport';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { waitFor } from '../../../../test/support/wait';
import { EventBus } from '../events';
import { Session } from '../fleet/session';
import { JobBoard } from './job-board';

const RETURNED = { outcome: 'returned', result: { value: true, retcode: 0 } };
const TAKEN = { kind: 'taken', pid: 7 };

let folder, store, board, daemon;
beforeEach(() => {
  folder = scratchFolder();
  store = new SqliteStore(folder);
  board = new JobBoard(store, { daemonOf: () => daemon }, new EventBus(), silentLogger);
});
afterEach(async () => {
  for (const part of board.runningParts()) part.stopWaiting();
  await store.close();
  removeFolder(folder);
});

/** Connects the minion `web`, which answers each job with `onJob`. */
function connect(onJob = () => TAKEN) {
  const masterEnd = new Channel({ send: (bytes) => minionEnd.receive(bytes), close() {} }, silentLogger);
  const minionEnd = new Channel({ send: (bytes) => masterEnd.receive(bytes), close() {} }, silentLogger);
  minionEnd.serve(routes(answer(fromMaster.job, onJob)), null);
  daemon = new Session('web', 'daemon', masterEnd);
  return daemon;
}

async function dispatch() {
  const watched = { jid: undefined, outcomes: [] };
  await board.dispatch({
    job: { calls: [{ fun: 'test.ping', args: [], kwargs: dict() }], target: 'web', targetType: 'glob', user: 'ops' },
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

const endingOf = async (jid) => (await store.parts(jid))[0].ending;
const silence = () => new Promise(() => undefined);

async function lostJob(results = []) {
  connect(silence);
  const watched = await dispatch();
  board.takeProgress('web', { jid: watched.jid, total: 2, results });
  daemon.channel.lose('the cable was cut');
  await waitFor('the job to be lost', () => watched.outcomes.includes('lost'));
  return watched;
}

test('a job is stored before it is sent, and its ending is heard once', async () => {
  let stored;
  connect(({ jid }) => {
    stored = store.job(jid);
    return TAKEN;
  });
  const { jid, outcomes } = await dispatch();
  expect(await stored).toMatchObject({ jid });
  await Promise.all([board.takeEnding('web', jid, RETURNED), board.takeEnding('web', jid, { outcome: 'killed' })]);
  expect([outcomes, await endingOf(jid), board.runningParts()]).toEqual([['returned'], RETURNED, []]);
});

test('a lost job runs again when its minion comes back with it, and its return replaces the loss', async () => {
  const { jid, outcomes } = await lostJob();
  await board.reconcile(connect(), new Set([jid]));
  expect([await endingOf(jid), board.runningParts().length]).toEqual([undefined, 1]);
  await board.takeEnding('web', jid, RETURNED);
  expect([await endingOf(jid), outcomes]).toEqual([RETURNED, ['lost']]);
});

test('a return that comes hard on the heels of a late acceptance leaves nothing running', async () => {
  let accept;
  connect(() => new Promise((resolve) => (accept = resolve)));
  const { jid, outcomes } = await dispatch();
  await waitFor('the job to be lost', () => outcomes.includes('lost'));
  const updates = jest.spyOn(store, 'updatePart');
  accept(TAKEN);
  while (updates.mock.calls.length === 0) await Promise.resolve();
  await board.takeEnding('web', jid, RETURNED);
  expect([await endingOf(jid), board.runningParts()]).toEqual([RETURNED, []]);
});

test('a lost job that its minion never got ends as not connected, and is not sent again', async () => {
  const { jid } = await lostJob();
  const onJob = jest.fn();
  await board.reconcile(connect(onJob), new Set());
  expect(await endingOf(jid)).toMatchObject({ outcome: 'not connected' });
  expect(onJob).not.toHaveBeenCalled();
});

test('a lost job that had begun, and that its minion has forgotten, is interrupted and keeps its states', async () => {
  const fields = dict({ result: true });
  const { jid } = await lostJob([{ key: 'first', fields }]);
  await board.reconcile(connect(), new Set());
  expect(await endingOf(jid)).toMatchObject({ outcome: 'interrupted', result: { value: dict({ first: fields }) } });
});
