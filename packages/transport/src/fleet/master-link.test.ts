import { getEventListeners, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { KeyPair } from '../keys/key-pair';
import { fetchMasterKey, serveMasterKey } from './key-port';
import { MASTER_PATIENCE_MS, MasterLink } from './master-link';

afterEach(() => jest.useRealTimers());

it('a job waits once for a master that stays away, and the next job waits afresh', async () => {
  jest.useFakeTimers();
  const link = new MasterLink({ masters: [{ host: '127.0.0.1', port: 4506 }] });
  const [first, second] = [new AbortController(), new AbortController()];
  const waited = link.connected(first.signal).catch(String);
  await jest.advanceTimersByTimeAsync(MASTER_PATIENCE_MS);
  expect(await waited).toContain('has been away for 120 s');
  await expect(link.connected(first.signal)).rejects.toThrow('has been away');

  const waiting = link.connected(second.signal).catch(String);
  await jest.advanceTimersByTimeAsync(MASTER_PATIENCE_MS - 1);
  second.abort(new Error('stopped'));
  expect(await waiting).toContain('stopped');
});

it("asking for the master's key leaves nothing on the signal", async () => {
  const { publicKey } = new KeyPair();
  const server = await serveMasterKey({ host: '127.0.0.1', port: 0 }, publicKey, []);
  const { signal } = new AbortController();
  try {
    expect(await fetchMasterKey({ host: '127.0.0.1', port: server.address().port }, signal)).toBe(publicKey);
  } finally {
    await once(server.close(), 'close');
  }
  await nextTurn();
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
