import { randomBytes } from 'node:crypto';
import { dict, silentLogger, WholeFloat } from '@brine/core';
import { describeNeeding } from '../../../test/support/needs';
import { Postgres, POSTGRES_PROGRAMS, query } from '../../../test/support/postgres';
import { removeFolder, scratchFolder } from '../../../test/support/scratch';
import { AWAY, data, jid, job, key, LOST, returned, web } from '../../../test/support/store-samples';
import { openSharedStore } from './on-demand';
import { SqliteStore } from './sqlite/sqlite-store';
import { KeysChangedError } from './store';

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

  test('refuses an edit of keys that are no longer as they were seen, whatever became of others', async () => {
    await store.editKeys({ put: [key('web', 'pending'), key('db', 'pending')], seen: [] });
    const accept = (id, seen) => store.editKeys({ put: [key(id, 'accepted')], seen });
    const edits = [
      accept('web', []),
      accept('new', [key('new', 'pending')]),
      accept('db', [key('db', 'pending'), key('x', 'denied')]),
    ];
    edits.push(accept('db', [key('db', 'pending')]));
    const refusals = (await Promise.allSettled(edits)).map(({ reason }) => reason?.constructor);
    expect(refusals).toEqual([KeysChangedError, KeysChangedError, undefined, KeysChangedError]);
    expect(await store.keys()).toEqual([key('db', 'accepted'), key('web', 'pending')]);
  });

  test("keeps a minion's part of the mine only while its key is accepted", async () => {
    await store.editKeys({ put: [key('web', 'accepted'), key('db', 'accepted'), key('new', 'pending')] });
    const edit = (minion, put, remove = []) =>
      store.editMine(minion, { put: new Map(put.map(([name, byte]) => [name, Uint8Array.of(byte)])), remove });
    const entries = async () =>
      (await store.mine()).map(({ minion, name, sealed }) => `${minion} ${name} ${sealed[0]}`).sort();
    await Promise.all([
      ...['web', 'db', 'new'].map((minion) =>
        edit(minion, [
          ['a', 1],
          ['b', 2],
        ]),
      ),
      edit(
        'web',
        [
          ['a', 3],
          ['c', 4],
        ],
        ['b', 'c'],
      ),
    ]);
    expect(await entries()).toEqual(['db a 1', 'db b 2', 'web a 3']);
    await store.editKeys({ remove: [key('db', 'accepted')] });
    expect(await entries()).toEqual(['web a 3']);
  });

  test('tells ids and names apart by all their bytes, sorts them so, and mends a lone surrogate', async () => {
    const given = ['', 'B', 'a', 'a\0b', 'a\0c', 'a\\x00"{,}', 'z\ud800', 'é', '\ufeff', '😀'];
    const kept = given.map((id) => id.toWellFormed());
    await store.editKeys({ put: given.toReversed().map((id) => key(id, 'accepted', 'a key')) });
    await store.addJob(
      job(1),
      given.toReversed().map((minion) => ({ minion })),
    );
    const put = new Map(
      [...given, 'z\udfff', randomBytes(5000).toString('hex')].map((name) => [name, new Uint8Array()]),
    );
    await Promise.all([
      store.editMine('a\0b', { put, remove: ['a\0b'] }),
      ...given.map((id) => store.saveMinionData(data(id))),
    ]);

    expect((await store.keys()).map(({ id }) => id)).toEqual(kept);
    expect([...(await store.outcomes(jid(1))).keys()]).toEqual(kept);
    expect(new Set((await store.minionData()).map(({ id }) => id))).toEqual(new Set(kept));
    const names = [...put.keys()].map((name) => name.toWellFormed()).filter((name) => name !== 'a\0b');
    expect(new Set((await store.mine()).map(({ minion, name }) => minion + name))).toEqual(
      new Set(names.map((name) => `a\0b${name}`)),
    );
    expect(await store.keys('a\0')).toEqual([]);
    expect((await store.openParts('a\0c')).map(({ minion }) => minion)).toEqual(['a\0c']);

    const value = [Buffer.of(0xff, 0, 0xc3), 'a\0b'];
    expect(await store.updatePart(jid(1), { minion: 'z\ud800', ending: returned(value) })).toBe(true);
    expect(await store.part({ jid: jid(1), minion: 'z\udc00' })).toEqual({
      minion: 'z\ufffd',
      ending: returned(value),
    });
  });

  test('finds nothing under a job id that holds what none does, and pages from it', async () => {
    await Promise.all([1, 2].map((serial) => store.addJob(job(serial), [{ minion: 'web' }])));
    for (const odd of [`${jid(1)}\0`, `${jid(1)}\ud800`, `${jid(1)}'é`]) {
      expect([await store.job(odd), await store.part({ jid: odd, minion: 'web' })]).toEqual([undefined, undefined]);
      expect([(await store.outcomes(odd)).size, await store.updatePart(odd, { minion: 'web' })]).toEqual([0, false]);
      expect([await store.jobs({ after: odd, limit: 9 }), await store.jobs({ before: odd, limit: 9 })]).toEqual([
        [job(2)],
        [job(1)],
      ]);
    }
  });

  test('adds a job that a minion ran by itself only once', async () => {
    const add = (serial, minion) =>
      store.addEndedJob({ ...job(serial), ownJid: jid(9) }, { minion, ending: returned(serial) });
    expect(await Promise.all([add(1, 'web'), add(2, 'web'), add(3, 'db')])).toEqual([true, false, true]);
    expect((await store.jobs({ limit: 9 })).map((each) => each.jid)).toEqual([jid(3), jid(1)]);
    expect((await store.part(web(1))).ending).toEqual(returned(1));
  });

  test('keeps the first render of each name while its part is open', async () => {
    await store.addJob(job(1), [{ minion: 'web' }]);
    const add = (name, target, byte) => store.addRender(web(1), { name, target, sealed: Uint8Array.of(byte) });
    const added = [add('a\0b', 't\0u', 1), add('a\0b', 't\0u', 2), add('a\0c', 't\0v', 3), add('d', undefined, 4)];
    expect(await Promise.all(added)).toEqual([true, false, true, true]);
    await store.updatePart(jid(1), { minion: 'web', ending: LOST });
    expect([...(await store.render(web(1), 'a\0b')), await store.countRenders(web(1), 't\0u')]).toEqual([1, 1]);
    await store.updatePart(jid(1), { minion: 'web', ending: returned(1) });
    expect([await store.render(web(1), 'd'), await add('e', undefined, 5)]).toEqual([undefined, false]);
  });

  test("opens or ends a batch's parts that have not started, and lists the jobs that run or wait", async () => {
    const unstarted = ['web', 'db', 'mail'].map((minion) => ({ minion, ending: { outcome: 'not started' } }));
    await Promise.all([1, 2].map((serial) => store.addJob(job(serial), unstarted)));
    await store.addJob(job(3), [{ minion: 'web', ending: AWAY }], { until: 10, sealed: Uint8Array.of(1) });
    expect(await store.updateUnstarted(jid(1), ['web', 'other'], undefined)).toBe(1);
    expect(await store.updateUnstarted(jid(1), ['web', 'db'], AWAY)).toBe(1);
    expect([...(await store.outcomes(jid(1))).values()]).toEqual(['not connected', 'not started', undefined]);
    expect([await store.unfinishedJobs(9), await store.unfinishedJobs(10)]).toEqual([[job(1), job(3)], [job(1)]]);
  });

  test('makes and answers writes in the order in which they were asked for', async () => {
    const update = (minion, ending) => store.updatePart(jid(1), { minion, ending });
    const writes = [
      update('web', returned('too early')),
      store.addJob(job(1), [{ minion: 'web' }, { minion: 'db' }]),
      update('web', LOST),
      store.declarePart(jid(1), { minion: 'web' }),
      update('db', returned('first')),
      update('web', returned('first')),
      update('web', returned('second')),
    ];
    const answered = [];
    writes.forEach((write, at) => write.then(() => answered.push(at)));
    expect(await Promise.all(writes)).toEqual([false, undefined, true, true, true, true, false]);
    expect(answered).toEqual([0, 1, 2, 3, 4, 5, 6]);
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
