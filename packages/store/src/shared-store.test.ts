import { randomBytes } from 'node:crypto';
import { silentLogger } from '@brine/core';
import { Client } from 'pg';
import { LinkProxy } from '../../../test/support/link-proxy';
import { describeNeeding } from '../../../test/support/needs';
import { Postgres, POSTGRES_PROGRAMS, query } from '../../../test/support/postgres';
import { AWAY, data, jid, job, key, LOST, returned, web } from '../../../test/support/store-samples';
import { waitFor } from '../../../test/support/wait';
import { openSharedStore } from './on-demand';
import { MIGRATIONS } from './postgres/migrations';
import { prepareSchema } from './postgres/schema';
import { KeysChangedError, StoreAwayError, WriteInDoubtError } from './store';

const fleetOf = (size) => Array.from({ length: size }, (_, at) => `m${at}`);
const accept = (store, ids) => store.editKeys({ put: ids.map((id) => key(id, 'accepted')) });
const sit = (store, name, onHint = () => undefined) => store.takeSeat({ name, version: '1' }, onHint);
const failureOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );
const entry = { put: new Map([['ip', Uint8Array.of(1)]]), remove: [] };

describeNeeding(POSTGRES_PROGRAMS, 'a store that masters share', () => {
  let postgres, url, one, two;
  const closers = [];
  const open = async (at = url) => {
    const store = await openSharedStore(at, silentLogger);
    closers.push(() => store.close());
    return store;
  };
  beforeAll(
    async () => (postgres = await Postgres.create(['fsync=off', 'log_statement=all', 'deadlock_timeout=100ms'])),
  );
  beforeEach(async () => {
    url = postgres.url;
    await query(url, 'DROP SCHEMA IF EXISTS brine CASCADE');
    // They meet an empty database together.
    [one, two] = await Promise.all([open(), open()]);
  });
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));
  afterAll(() => postgres.close());

  /** An open transaction that has run `statement`. */
  async function holding(statement) {
    const client = new Client(url);
    await client.connect();
    closers.push(() => client.end());
    await client.query(`BEGIN; SET search_path = brine; ${statement}`);
    return client;
  }

  /** Until the transaction that it gives has ended, one that adds to `table` stops within its COMMIT. */
  async function pausingCommitsTo(table) {
    await query(
      url,
      `CREATE FUNCTION brine.pause() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN LOCK TABLE notes; RETURN NULL; END';
       CREATE CONSTRAINT TRIGGER pause AFTER INSERT ON brine.${table} INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION brine.pause()`,
    );
    return holding('LOCK TABLE notes');
  }

  const waiters = (count) =>
    waitFor(
      `${count} to wait for a lock`,
      async () => (await query(url, 'SELECT FROM pg_locks WHERE NOT granted')).length === count,
    );

  /** Lets `second` begin while `first` has done all but commit, and gives both results. */
  async function overlapping(first, second) {
    const gate = await holding('LOCK TABLE notes');
    const firstResult = first(one);
    const held = one.removeNotes([]);
    await waiters(1);
    const secondResult = second(two);
    secondResult.catch(() => undefined);
    await waiters(2);
    await gate.query('COMMIT');
    await held;
    return Promise.all([firstResult, secondResult]);
  }

  describe('on opening', () => {
    test('is migrated once by masters that start together, and a newer format is refused', async () => {
      const next = [...MIGRATIONS, "INSERT INTO notes VALUES (gen_random_uuid()::text::bytea, 1, '')"];
      await Promise.all([1, 2, 3].map(() => prepareSchema({ url, name: 'test' }, next)));
      expect(await one.noteNames('')).toHaveLength(1);
      await expect(open()).rejects.toThrow('it has format 2, and this release of Brine reads formats up to 1');
    });

    test.each([
      ['password', () => url.replace('sesame', 'sesame-not'), 'password authentication failed for user "brine"'],
      ['database', () => `${url}_not`, 'does not exist'],
      ['certificate', () => `${url}?sslrootcert=/no/such/file`, '/no/such/file'],
    ])('names a wrong %s as a mistake, without the password', async (_, wrongUrl, reason) => {
      const error = await failureOf(open(wrongUrl()));
      expect([error.message, error instanceof StoreAwayError]).toEqual([expect.stringContaining(reason), false]);
      expect(error.message).not.toContain('sesame');
    });

    test('says that a password is missing, and takes sslmode as psql does', async () => {
      await expect(open(url.replace(`:${Postgres.PASSWORD}`, ''))).rejects.toThrow('it asks for a password');
      await expect(open(`${url}?sslmode=verify-ca`)).rejects.toThrow('requires specifying a CA with sslrootcert');
    });

    test('keeps the first key that a master brings', async () => {
      const agreed = await overlapping(
        (store) => store.agreeOnKey('first'),
        (store) => store.agreeOnKey('second'),
      );
      expect(agreed).toEqual(['first', 'first']);
    });
  });

  describe('fences a master', () => {
    beforeEach(async () => {
      await accept(one, ['web']);
      await one.addJob(job(1), [{ minion: 'web' }]);
    });

    test("off from a part whose minion another is claiming, though not from the minion's own word", async () => {
      await two.takeOver(jid(1), ['web'], one.masterId);
      const ticket = await one.newTicket();
      const results = await overlapping(
        (store) => store.claimMinion('web', ticket),
        (store) => store.declarePart(jid(1), { minion: 'web', ending: AWAY }),
      );
      expect(results).toEqual([[{ ...web(1), origin: 'master', isLost: false }], false]);
      expect([await one.heldParts(), await two.heldParts()]).toEqual([results[0], []]);
      expect(await two.updatePart(jid(1), { minion: 'web', ending: returned(1) })).toBe(true);
    });

    test('off from a part that its holder is declaring over', async () => {
      const declare = (store) => store.declarePart(jid(1), { minion: 'web', ending: LOST });
      expect(await overlapping(declare, (store) => store.takeOver(jid(1), ['web'], one.masterId))).toEqual([true, []]);
    });

    test('off from a part that another is taking over', async () => {
      const gone = await open();
      await gone.addJob(job(2), [{ minion: 'web' }]);
      const take = (store) => store.takeOver(jid(2), ['web'], gone.masterId);
      expect(await overlapping(take, take)).toEqual([['web'], []]);
    });

    test("off from a minion that has connected again, and leaves a caller's parts alone", async () => {
      await two.addJob({ ...job(2), origin: 'caller' }, [{ minion: 'web' }]);
      const [earlier, later] = [await two.newTicket(), await one.newTicket()];
      const results = await overlapping(
        (store) => store.claimMinion('web', later),
        (store) => store.claimMinion('web', earlier),
      );
      expect(results).toEqual([[{ ...web(1), origin: 'master', isLost: false }], undefined]);
      await two.noteDeparture('web', earlier);
      const presence = { minion: 'web', master: one.masterId, ticket: later, isConnected: true };
      expect((await two.changesAfter(0)).presence.get('web')).toEqual(presence);
      await one.noteDeparture('web', later);
      expect((await two.changesAfter(0)).presence.get('web')).toEqual({ ...presence, isConnected: false });
    });

    test('off from an offer that another is claiming or withdrawing', async () => {
      const offer = { until: 10, sealed: Uint8Array.of(1) };
      for (const serial of [2, 3]) await one.addJob(job(serial), [{ minion: 'web', ending: AWAY }], offer);
      const claim = (serial) => (store) => store.claimOffer(web(serial), 9);
      expect(await overlapping(claim(2), claim(2))).toEqual([true, false]);
      await two.claimMinion('web', await two.newTicket());
      expect([await one.awaitedMinions(9), await two.awaitedMinions(9), await two.awaitedMinions(10)]).toEqual([
        [],
        ['web'],
        [],
      ]);
      expect(await claim(3)(one)).toBe(false);
      expect(await overlapping((store) => store.withdrawOffer(jid(3), 9, AWAY), claim(3))).toEqual([['web'], false]);
    });

    test('off from pruning a job that another is opening again', async () => {
      await one.updatePart(jid(1), { minion: 'web', ending: LOST });
      const reopen = (store) => store.updatePart(jid(1), { minion: 'web' });
      expect(await overlapping(reopen, (store) => store.pruneJobs({ now: 0 }))).toEqual([true, 0]);
    });

    test('off from an id that another is giving a key', async () => {
      const put = (publicKey) => (store) => store.editKeys({ put: [key('db', 'accepted', publicKey)], seen: [] });
      await expect(overlapping(put('first'), put('second'))).rejects.toThrow(KeysChangedError);
      expect(await two.keys('db')).toEqual([key('db', 'accepted', 'first')]);
    });

    test.each(['before', 'after'])('so that nothing outlives a key whose deletion begins just %s', async (when) => {
      const remove = (store) => store.editKeys({ remove: [key('web', 'accepted')] });
      const add = (store) =>
        Promise.all([store.saveMinionData(data('web')), store.editMine('web', entry), store.claimMinion('web', 1)]);
      await (when === 'before' ? overlapping(remove, add) : overlapping(add, remove));
      expect([await one.minionData(), await one.mine(), (await one.changesAfter(0)).presence.get('web')]).toEqual([
        [],
        [],
        undefined,
      ]);
    });

    test('off from a note that has changed since it was read', async () => {
      const write = (store, version, byte) => store.replaceNote('a:1', version, Uint8Array.of(byte));
      const written = [await write(one, 0, 1), await write(two, 0, 2), await write(two, 1, 3), await write(one, 1, 4)];
      expect([written, await one.note('a:1')]).toEqual([
        [true, false, true, false],
        { version: 2, bytes: Buffer.of(3) },
      ]);
      for (const name of ['a', 'a:é', 'b:1']) await one.replaceNote(name, 0, new Uint8Array());
      expect(await two.noteNames('a:')).toEqual(['a:1', 'a:é']);
      await two.removeNotes(['a:1', 'a']);
      expect(await one.noteNames('')).toEqual(['a:é', 'b:1']);
    });
  });

  describe('tells of changes', () => {
    test('with the present state, and a hint, but not of keys that anyone can add', async () => {
      const hints = [];
      await sit(two, 'two', (hint) => hints.push(hint));
      await one.editKeys({ put: [key('web', 'pending'), key('db', 'denied')] });
      expect(await two.changesAfter(0)).toMatchObject({ serial: 0, isComplete: true });
      await Promise.all([accept(one, ['web']), one.saveMinionData(data('web')), one.editMine('web', entry)]);
      await waitFor('a hint', () => hints.includes('changes'));
      const { serial, ...changes } = await two.changesAfter(0);
      expect(changes).toEqual({
        isComplete: true,
        keys: new Map([['web', [key('web', 'accepted')]]]),
        data: new Map([['web', (await one.minionData())[0]]]),
        mine: new Map([['web', [{ minion: 'web', name: 'ip', sealed: Buffer.of(1) }]]]),
        presence: new Map(),
      });
      await one.editKeys({ remove: [key('web', 'accepted')] });
      const gone = await one.changesAfter(serial);
      expect([...gone.keys, ...gone.mine, ...gone.data, ...gone.presence]).toEqual([
        ['web', []],
        ['web', []],
        ['web', undefined],
        ['web', undefined],
      ]);
    });

    test('but not for ever of a minion that was deleted', async () => {
      await accept(one, ['kept', 'long gone', 'just gone']);
      await one.editKeys({ remove: [key('long gone', 'accepted')] });
      await query(url, "UPDATE brine.changes SET changed_at = now() - interval '3 days'");
      await one.editKeys({ remove: [key('just gone', 'accepted')] });
      await (await sit(two, 'two')).look();
      const { keys, presence } = await two.changesAfter(0);
      expect([[...keys.keys()], [...presence.keys()]]).toEqual([['kept', 'just gone'], ['just gone']]);
    });

    test("a page at a time, and of a minion's key no later than of its data", async () => {
      await Promise.all([accept(one, ['web']), one.saveMinionData(data('web'))]);
      await accept(one, fleetOf(1500));
      await one.editKeys({ put: [key('web', 'denied', 'second')] });
      await one.editKeys({ remove: [key('web', 'denied', 'second')] });
      const first = await two.changesAfter(0);
      const second = await two.changesAfter(first.serial);
      expect([first.isComplete, first.data.size, first.keys.has('web'), second.isComplete]).toEqual([
        false,
        1,
        true,
        true,
      ]);
      expect(new Set([...first.keys.keys(), ...second.keys.keys()]).size).toBe(1501);
    });

    test('in the order of their commits, so that a reader misses none', async () => {
      await accept(one, ['web', 'db']);
      const { serial } = await one.changesAfter(0);
      const gate = await pausingCommitsTo('mine');
      const slow = one.editMine('web', entry);
      await waiters(1);
      const quick = two.saveMinionData(data('db'));
      await waiters(2);
      expect((await two.changesAfter(serial)).serial).toBe(serial);
      await Promise.all([gate.query('COMMIT'), slow, quick]);
      const changes = await two.changesAfter(serial);
      expect([changes.mine.size, changes.data.size]).toEqual([1, 1]);
    });
  });

  describe('gives seats', () => {
    const seatsSeenBy = async (seat) => (await seat.look()).masters.map(({ name, seat }) => [name, seat]);
    const cutOff = (store) =>
      query(
        url,
        `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'brine ${store.masterId}'`,
      );

    test('that last as long as their connection, and in the slot that the master had before', async () => {
      const hints = [];
      const first = await sit(one, 'one', (hint) => hints.push(hint));
      const second = await sit(two, 'two');
      await waitFor('a hint', () => hints.includes('masters'));
      expect([first.slot, second.slot, await seatsSeenBy(first)]).toEqual([
        0,
        1,
        [
          ['one', 1],
          ['two', 2],
        ],
      ]);
      await cutOff(two);
      expect(await second.ended).toContain('terminating connection');
      await expect(second.collect()).rejects.toThrow(StoreAwayError);
      expect(await seatsSeenBy(first)).toEqual([
        ['one', 1],
        ['two', undefined],
      ]);

      await first.leave();
      const again = await sit(two, 'two');
      expect([again.slot, (await sit(await open(), 'one')).slot]).toEqual([1, 0]);
      expect(await seatsSeenBy(again)).toEqual([
        ['two', 3],
        ['one', 4],
      ]);
    });

    test('and ends that of a master that has long given no sign of life', async () => {
      const [first, second] = [await sit(one, 'one'), await sit(two, 'two')];
      await query(url, "UPDATE brine.masters SET seen_at = now() - interval '1 hour'");
      await first.look();
      expect(await second.ended).toContain('terminating connection');
      expect((await seatsSeenBy(first))[0]).toEqual(['one', 1]);
    });

    test("and loses a gone master's parts, once their patience has run out while the database was up", async () => {
      const endings = { perhapsBegun: LOST, unsent: AWAY };
      const [first, second] = [await sit(one, 'one'), await sit(two, 'two')];
      await one.addJob(job(1), [{ minion: 'web' }]);
      await two.addJob(job(2), [{ minion: 'web' }, { minion: 'db', ending: returned(1) }]);
      await two.addJob({ ...job(3), patienceMs: 600_000 }, [{ minion: 'web' }]);
      expect(await first.endOrphans(endings, 0)).toBe(0);
      await second.leave();
      expect([await first.endOrphans(endings, 600_000), await first.endOrphans(endings, 0)]).toEqual([0, 1]);
      await query(url, "UPDATE brine.masters SET gone_at = gone_at - interval '1 hour'");
      expect(await first.endOrphans(endings, 0)).toBe(0);
      await query(url, "UPDATE brine.masters SET seated_at = seated_at - interval '1 hour'");
      expect(await first.endOrphans(endings, 0)).toBe(1);
      expect((await two.heldParts()).map(({ isLost }) => isLost)).toEqual([true, true]);
    });

    test('between which letters of any size go once and in order', async () => {
      const hints = [];
      const [first, second] = [await sit(one, 'one'), await sit(two, 'two', (hint) => hints.push(hint))];
      const letters = [randomBytes(1), randomBytes(9e6), ...fleetOf(2500).map((text) => Buffer.from(text))];
      const post = (some, seat = second.number) => first.post(some.map((sealed) => ({ seat, sealed })));
      await Promise.all([post(letters.slice(0, 9)), post(letters.slice(9)), post([Buffer.of(1)], 99)]);
      await waitFor('a hint', () => hints.includes('letters'));
      const bags = [await second.collect(), await second.collect(), await second.collect(), await second.collect()];
      expect(bags.map(({ length }) => length)).toEqual([2, 2000, 500, 0]);
      expect(bags.flat().every(({ seat, sealed }, at) => seat === first.number && letters[at].equals(sealed))).toBe(
        true,
      );
      await first.look();
      expect(await query(url, 'SELECT FROM brine.letters')).toEqual([]);
    });
  });

  describe('takes few queries', () => {
    async function queriesOf(work) {
      const { length } = postgres.log;
      await work();
      return postgres.log.slice(length).match(/LOG: {2}(statement|execute)/g).length;
    }

    test('for 2,000 minions that connect, and for their returns', async () => {
      const fleet = fleetOf(2000);
      await accept(one, fleet);
      const connect = async (id) =>
        Promise.all([one.claimMinion(id, await one.newTicket()), one.saveMinionData(data(id))]);
      expect(await queriesOf(() => Promise.all(fleet.map(connect)))).toBeLessThan(15);
      expect(
        await queriesOf(() =>
          one.addJob(
            job(1),
            fleet.map((minion) => ({ minion })),
          ),
        ),
      ).toBe(3);
      const answer = (minion) => one.updatePart(jid(1), { minion, ending: returned(minion) });
      expect(await queriesOf(() => Promise.all(fleet.map(answer)))).toBe(3);
      const ended = await two.endedParts(jid(1), fleet);
      expect(ended.filter(({ minion, ending }) => ending.result.value === minion)).toHaveLength(2000);
    });

    test('to find that nothing has changed', async () => {
      await one.changesAfter(0);
      expect(await queriesOf(() => one.changesAfter(0))).toBe(1);
    });
  });

  test('counts no room once all that it held is gone, whichever masters added and removed it', async () => {
    await accept(one, ['web']);
    await Promise.all([one.saveMinionData(data('web')), two.saveMinionData(data('web')), one.editMine('web', entry)]);
    await one.addJob(job(1), [{ minion: 'web' }], { until: 1, sealed: Uint8Array.of(1) });
    await one.addRender(web(1), { name: 'a', sealed: new Uint8Array(5000) });
    await two.updatePart(jid(1), { minion: 'web', ending: LOST });
    expect(await two.usedBytes()).toBeGreaterThan(5000);
    const pruned = await Promise.all([one, two].map((store) => store.pruneJobs({ now: 2 })));
    await two.editKeys({ remove: [key('web', 'accepted')] });
    expect([pruned.sort(), await one.usedBytes()]).toEqual([[0, 1], 0]);
  });

  describe('carries on', () => {
    test('after a deadlock', async () => {
      await one.addJob(job(1), [{ minion: 'web' }]);
      const other = await holding('LOCK TABLE notes');
      const gate = await holding('LOCK TABLE offers');
      const writes = [
        one.updatePart(jid(1), { minion: 'web', ending: LOST }),
        one.withdrawOffer(jid(1), 0, AWAY),
        one.removeNotes([]),
      ];
      await waiters(1);
      const blocked = other.query('SELECT FROM parts FOR UPDATE; COMMIT');
      // Each waiter looks for a deadlock only once, so the one that closes the circle later is the one that fails.
      await waitFor('the other to have looked', () =>
        query(url, "SELECT FROM pg_locks WHERE waitstart < now() - interval '300 ms'").then(
          ({ length }) => length === 2,
        ),
      );
      await Promise.all([gate.query('COMMIT'), blocked]);
      expect([await Promise.all(writes), postgres.log.includes('deadlock detected')]).toEqual([
        [true, [], undefined],
        true,
      ]);
    });

    test('on the connections that it has, when the database allows it no more', async () => {
      await one.keys();
      await postgres.administer('ALTER ROLE brine CONNECTION LIMIT 1');
      try {
        expect(await Promise.all(fleetOf(20).map((id) => one.keys(id)))).toHaveLength(20);
        await expect(two.keys()).rejects.toThrow('too many connections');
      } finally {
        await postgres.administer('ALTER ROLE brine CONNECTION LIMIT -1');
      }
    });

    test('after a crash of the database, during which it says why it fails', async () => {
      const seat = await sit(one, 'one');
      await one.addJob(job(1), [{ minion: 'web' }]);
      await postgres.stop('immediate');
      await seat.ended;
      const calls = [one.addJob(job(2), []), one.keys(), sit(one, 'one'), open()];
      for (const error of await Promise.all(calls.map(failureOf))) {
        expect([error.constructor, error.message]).toEqual([StoreAwayError, expect.stringContaining('ECONNREFUSED')]);
      }
      await postgres.start();
      expect(await one.declarePart(jid(1), { minion: 'web', ending: LOST })).toBe(true);
      expect([(await sit(one, 'one')).number > seat.number, await one.jobs({ limit: 9 })]).toEqual([true, [job(1)]]);
    });

    test('after a link that stalls in a transaction, which fails all calls together and blocks no other master', async () => {
      const proxy = await LinkProxy.open(() => postgres.port);
      closers.push(() => proxy.close());
      const far = await open(url.replace(`:${postgres.port}/`, `:${proxy.port}/`));
      const seat = await sit(far, 'far');
      await far.addJob(job(1), [{ minion: 'web' }]);
      const gate = await holding('LOCK TABLE notes');
      const calls = [far.updatePart(jid(1), { minion: 'web', ending: returned('far') }), far.removeNotes([])];
      await waiters(1);
      proxy.stall();
      await gate.query('COMMIT');
      calls.push(seat.look(), ...fleetOf(200).flatMap((id) => [far.keys(id), far.removeNotes([id])]));
      const failures = Promise.all(calls.map(failureOf));

      expect(await two.updatePart(jid(1), { minion: 'web', ending: returned('near') })).toBe(true);
      expect(new Set((await failures).map((error) => error?.constructor))).toEqual(new Set([StoreAwayError]));
      expect(await seat.ended).toContain('it has not answered for 10 seconds');
      const watcher = await sit(two, 'two');
      await waitFor('the database to end the seat', async () => (await watcher.look()).masters[0].seat === undefined);
      proxy.resume();
      await far.addJob(job(2), []);
      expect((await far.part(web(1))).ending).toEqual(returned('near'));
    });

    test('when a connection has died unnoticed, unless its commit may have been made', async () => {
      const proxy = await LinkProxy.open(() => postgres.port);
      closers.push(() => proxy.close());
      const far = await open(url.replace(`:${postgres.port}/`, `:${proxy.port}/`));
      await Promise.all([far.addJob(job(1), []), far.keys()]);
      const gate = await holding('LOCK TABLE jobs');
      const calls = [far.addJob(job(2), []), far.job(jid(1))];
      await waiters(2);
      proxy.cut();
      await gate.query('COMMIT');
      expect(await Promise.all(calls)).toEqual([undefined, job(1)]);

      const commitGate = await pausingCommitsTo('jobs');
      const doubtful = failureOf(far.addJob(job(3), []));
      await waiters(1);
      proxy.cut();
      expect(await doubtful).toBeInstanceOf(WriteInDoubtError);
      await commitGate.query('COMMIT');
    });
  });
});
