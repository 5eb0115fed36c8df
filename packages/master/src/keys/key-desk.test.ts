import { SqliteStore } from '@brine/store';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { KeyDesk } from './key-desk';

let folder, store, desk;
beforeEach(() => {
  folder = scratchFolder();
  store = new SqliteStore(folder);
  desk = new KeyDesk(store);
});
afterEach(async () => {
  await store.close();
  removeFolder(folder);
});

const key = (publicKey, state) => ({ id: 'web', publicKey, state });
const stored = async () => (await store.keys()).map(({ publicKey, state }) => `${publicKey} ${state}`).sort();

test.each([
  [undefined, false, 'pending'],
  [undefined, true, 'accepted'],
  ['pending', false, 'pending'],
  ['pending', true, 'accepted'],
  ['accepted', false, 'accepted'],
  ['rejected', true, 'rejected'],
  ['denied', false, 'pending'],
])('a key that was %s, with auto_accept %s, is %s', async (before, autoAccept, after) => {
  if (before) await store.editKeys({ put: [key('A', before)] });
  expect(await desk.judge('web', 'A', autoAccept)).toBe(after);
  expect(await stored()).toEqual([`A ${after}`]);
});

test.each(['pending', 'accepted', 'rejected'])('beside one that is %s, other keys are denied', async (state) => {
  await store.editKeys({ put: [key('A', state)] });
  expect([await desk.judge('web', 'B', true), await desk.judge('web', 'C', true)]).toEqual(['denied', 'denied']);
  expect(await stored()).toEqual([`A ${state}`, 'C denied']);
});

test('of two keys that arrive together for one id, only the first is accepted', async () => {
  expect(await Promise.all(['A', 'B'].map((each) => desk.judge('web', each, true)))).toEqual(['accepted', 'denied']);
});

test.each([
  ['accept', key('A', 'pending'), ['A accepted', 'B denied']],
  ['reject', key('A', 'pending'), ['A rejected', 'B denied']],
  ['delete', key('A', 'pending'), ['B denied']],
  ['accept', key('B', 'denied'), ['B accepted']],
  ['delete', key('B', 'denied'), ['A pending']],
])('%s %j leaves %j', async (action, chosen, after) => {
  await store.editKeys({ put: [key('A', 'pending'), key('B', 'denied')] });
  expect(await desk.change({ action, keys: [chosen] })).toEqual([chosen]);
  expect(await stored()).toEqual(after);
});

test('a key that is not the one that the operator saw is left alone', async () => {
  await desk.judge('web', 'B', false);
  expect(await desk.change({ action: 'accept', keys: [key('A', 'pending'), key('B', 'rejected')] })).toEqual([]);
  expect(await stored()).toEqual(['B pending']);
});

test('pending keys have a bound, which turns away only new ones', async () => {
  await store.editKeys({ put: Array.from({ length: 20_000 }, (_, n) => ({ ...key('A', 'pending'), id: `m${n}` })) });
  await expect(desk.judge('web', 'A', false)).rejects.toThrow('already holds 20000 pending keys');
  expect(await desk.judge('m7', 'A', false)).toBe('pending');
});

test('an import that meets a key accepted just before it changes nothing', async () => {
  const arrival = desk.judge('web', 'A', true);
  const vouched = [
    { id: 'db', publicKey: 'C' },
    { id: 'web', publicKey: 'B' },
  ];
  await expect(desk.import(vouched)).rejects.toThrow('web is accepted with');
  expect(await arrival).toBe('accepted');
  expect(await stored()).toEqual(['A accepted']);
});

test('a key that arrives during an import is judged by it', async () => {
  const [, state] = await Promise.all([desk.import([{ id: 'web', publicKey: 'B' }]), desk.judge('web', 'A', true)]);
  expect(state).toBe('denied');
  expect(await stored()).toEqual(['A denied', 'B accepted']);
});
