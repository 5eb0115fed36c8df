import { duplexPair } from 'node:stream';
import { BrineError, Pattern, Secrets, silentLogger } from '@brine/core';
import { StoreAwayError } from '@brine/store';
import { channelOver, fromUser } from '@brine/transport';
import { serveUser } from './user-routes';

test('a store that is away is no fault of the call, nor an answer to it', async () => {
  const grants = [{ kind: 'master', scope: 'runner', rule: { name: new Pattern('.*') } }];
  const settings = { external_auth: new Map([['file', { lists: [{ holder: 'ada', written: [], grants }] }]]) };
  const store = { jobs: () => Promise.reject(new StoreAwayError('the database is away')) };
  const [ours, theirs] = duplexPair().map((stream) => channelOver(stream, silentLogger));
  const refusal = new BrineError('the job was refused', { cause: new StoreAwayError('the database is away') });
  const jobs = { registerOwn: () => Promise.reject(refusal) };
  const jobSecrets = { ofOwn: () => new Secrets() };
  serveUser(
    { settings, store, jobs, jobSecrets, cluster: { catchUp: async () => undefined } },
    { eauth: 'file', name: 'ada', groups: [] },
    theirs,
  );
  const call = { fun: 'console.jobs', args: [], kwargs: new Map() };
  expect(await ours.request(fromUser.masterCall, { kind: 'runner', call, waits: true })).toEqual({
    kind: 'refused',
    cause: 'unavailable',
    reason: 'the database is away',
  });
  const stored = await ours.request(fromUser.masterCall, { kind: 'runner', call, waits: false });
  expect(stored).toMatchObject({ cause: 'unavailable', reason: 'the job was refused' });
});
