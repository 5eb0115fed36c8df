import { dict, silentLogger, WholeFloat } from '@brine/core';
import { describeNeeding } from '../../../test/support/needs';
import { Postgres, POSTGRES_PROGRAMS, query } from '../../../test/support/postgres';
import { removeFolder, scratchFolder } from '../../../test/support/scratch';
import { openSharedStore } from './open-shared-store';
import { SqliteStore } from './sqlite/sqlite-store';

const jid = (serial) => String(serial).padStart(20, '0');
const key = (id, state, publicKey = `key of ${id}`) => ({ id, publicKey, state });
const calls = [{ fun: 'test.ping', args: [], kwargs: new Map() }];
const job = (serial) => ({ jid: jid(serial), calls, target: '*', targetType: 'glob', user: 'ops', origin: 'master' });
const returned = (value) => ({ outcome: 'returned', result: { value, retcode: 0 } });
const web = (serial) => ({ jid: jid(serial), minion: 'web' });
const AWAY = { outcome: 'not connected' };
const LOST = { outcome: 'lost', reason: 'it vanished' };
const data = (id) => ({ id, grains: Uint8Array.of(1, 0, 2), pillar: Uint8Array.of(0, 3) });

describe('the store in SQLite', () => {
  let folder;
  beforeEach(() => {
    folder = scratchFolder();
  });
  afterEach(() => removeFolder(folder));
  describe('as any store', () => testStore(() => new SqliteStore(folder)));
});

describeNeeding(POSTGRES_PROGRAMS, 'the store in PostgreSQL', () => {
  let postgres;
  beforeAll(async () => (postgres = await Postgres.create(['fsync=off'])));
  afterEach(() => query(postgres.url, 'DROP SCHEMA brine CASCADE'));
  afterAll(() => postgres.close());
  describe('as any store', () => testStore(() => openSharedStore(postgres.url, silentLogger)));
});

function testStore(open) {
  let store;
  beforeEach(async () => (store = await open()));
  afterEach(() => store.close());

  test('lists and counts keys, of which an id has one that is denied and one other', async () => {
    await store.editKeys({ put: [key('web', 'pending'), key('db', 'pending'), key('web', 'denied', 'second')] });
    await store.editKeys({ put: [key('web', 'accepted'), key('web', 'denied', 'third')] });
    expect((await store.keys()).map(({ id }) => id)).toEqual(['db', 'web', 'web']);
    expect(new Set(await store.keys('web'))).toEqual(new Set([key('web', 'accepted'), key('web', 'denied', 'third')]));
    expect([await store.countKeys('pending'), await store.countKeys('rejected')]).toEqual([1, 0]);
  });

  test("keeps a minion's data only while its key is accepted", async () => {
    await store.editKeys({ put: [key('web', 'accepted'), key('web', 'denied', 'second'), key('db', 'pending')] });
    await Promise.all(['web', 'db', 'nobody'].map((id) => store.saveMinionData(data(id))));
    await store.editKeys({ remove: [key('web', 'denied', 'second'), key('web', 'accepted', 'not its key')] });
    const kept = await store.minionData();
    expect(kept.map(({ id, grains, pillar }) => [id, ...grains, ...pillar])).toEqual([['web', 1, 0, 2, 0, 3]]);
    await store.editKeys({ remove: [key('web', 'accepted')] });
    expect(await store.minionData()).toEqual([]);
  });

  test('gives back exactly what a job asked and returned, NUL and all, after it is opened again', async () => {
    const odd = ['a\0b', "'; DROP TABLE jobs; --", 2n ** 70n, new WholeFloat(1), new Map([[1, null]])];
    const oddCalls = [{ fun: 'a\0b', args: odd, kwargs: dict({ x: '\0' }) }];
    const oddJob = { ...job(1), target: 'a\0b', user: 'c\0d', calls: oddCalls };
    await store.addJob(oddJob, [{ minion: 'web', ending: returned(odd) }]);
    await store.close();
    store = await open();
    expect(await store.job(jid(1))).toEqual(oddJob);
    expect(await store.part(web(1))).toEqual({ minion: 'web', ending: returned(odd) });
    expect([await store.job(jid(2)), await store.part(web(2))]).toEqual([undefined, undefined]);
  });

  test('pages through jobs, newest first', async () => {
    await Promise.all([2, 4, 1, 3].map((serial) => store.addJob(job(serial), [])));
    expect(await store.jobs({ limit: 2 })).toEqual([job(4), job(3)]);
    expect(await store.jobs({ before: jid(3), limit: 5 })).toEqual([job(2), job(1)]);
    expect(await store.jobs({ after: jid(1), oldestFirst: true, limit: 2 })).toEqual([job(2), job(3)]);
  });

  test('a part ends once, except that one that was lost may run again or return late', async () => {
    await store.addJob(job(1), [{ minion: 'web' }, { minion: 'db' }]);
    const update = (minion, ending) => store.updatePart(jid(1), { minion, ending });
    expect(await update('web', LOST)).toBe(true);
    expect(await store.openParts('web')).toEqual([{ jid: jid(1), minion: 'web', origin: 'master', isLost: true }]);
    expect([await update('web', undefined), await update('web', LOST)]).toEqual([true, true]);
    expect(await update('web', returned('late'))).toBe(true);
    const refused = [update('web', returned('again')), update('web', undefined), update('stranger', returned(1))];
    expect(await Promise.all(refused)).toEqual([false, false, false]);

    expect(await store.part(web(1))).toEqual({ minion: 'web', ending: returned('late') });
    expect([...(await store.outcomes(jid(1)))].flat()).toEqual(['db', undefined, 'web', 'returned']);
    expect(await store.openParts()).toEqual([{ jid: jid(1), minion: 'db', origin: 'master', isLost: false }]);
  });

  test('prunes old jobs with their parts, and spares one that still runs or waits', async () => {
    const endings = [returned(1), LOST, undefined, AWAY, AWAY, returned(1)];
    const offer = (serial) => ({ until: serial * 10, sealed: Uint8Array.of(1) });
    await Promise.all(endings.map((ending, at) => store.addJob(job(at), [{ minion: 'web', ending }], offer(at))));
    expect(await store.pruneJobs({ before: jid(5), now: 35 })).toBe(3);
    expect(await store.jobs({ limit: 9 })).toEqual([job(5), job(4), job(2)]);
    expect(await store.part(web(1))).toBeUndefined();
  });

  test('prunes the oldest first and a little at a time, which frees their room', async () => {
    const parts = Array.from({ length: 300 }, (_, at) => ({ minion: `m${at}`, ending: returned('x'.repeat(1000)) }));
    await Promise.all([1, 2, 3, 4].map((serial) => store.addJob(job(serial), parts)));
    const full = await store.usedBytes();
    expect(await store.pruneJobs({ now: 0 })).toBe(2);
    expect(await store.jobs({ limit: 9 })).toEqual([job(4), job(3)]);
    expect(full - (await store.usedBytes())).toBeGreaterThan(600_000);
  });

  test('an offer can be claimed once by each minion that was away, until its time is up or it is withdrawn', async () => {
    const parts = ['web', 'db', 'mail'].map((minion) => ({ minion, ending: AWAY }));
    await Promise.all(
      [2, 1].map((serial) => store.addJob(job(serial), parts, { until: 10, sealed: Uint8Array.of(7) })),
    );
    await store.addJob(job(3), parts);
    const offered = async (minion, now) => (await store.offersFor(minion, now)).map(({ jid }) => Number(jid));
    expect([await offered('web', 9), await offered('web', 10), await offered('other', 9)]).toEqual([[1, 2], [], []]);
    const claims = [store.claimOffer(web(1), 9), store.claimOffer(web(1), 9)];
    claims.push(store.claimOffer(web(2), 10), store.claimOffer(web(3), 9));
    expect(await Promise.all(claims)).toEqual([true, false, false, false]);

    expect(await store.withdrawOffer(jid(1), 9, { ...AWAY, reason: 'cancelled' })).toEqual(['db', 'mail']);
    expect(await offered('db', 9)).toEqual([2]);
    expect(await store.openParts()).toEqual([{ ...web(1), origin: 'master', isLost: false }]);
  });

  test('a write that fails leaves nothing behind, and fails no other', async () => {
    const twice = [{ minion: 'web' }, { minion: 'web' }];
    const writes = [store.addJob(job(1), []), store.addJob(job(2), twice), store.addJob(job(3), [])];
    const outcomes = await Promise.allSettled(writes);
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect(await store.jobs({ limit: 9 })).toEqual([job(3), job(1)]);
  });

  test('closing commits what is queued', async () => {
    await Promise.all([store.addJob(job(1), []), store.close()]);
    await expect(store.addJob(job(2), [])).rejects.toThrow('cannot write to the store');
    store = await open();
    expect(await store.jobs({ limit: 9 })).toEqual([job(1)]);
  });
}
