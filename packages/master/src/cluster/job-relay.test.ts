import { dict, silentLogger } from '@brine/core';
import { openSharedStore, StoreAwayError, WriteInDoubtError } from '@brine/store';
import { parseTarget } from '@brine/target';
import { Channel, fromMaster, hear, routes } from '@brine/transport';
import { describeNeeding } from '../../../../test/support/needs';
import { Postgres, POSTGRES_PROGRAMS } from '../../../../test/support/postgres';
import { waitFor } from '../../../../test/support/wait';
import { EventBus } from '../events';
import { Session } from '../fleet/session';
import { JobBoard } from '../jobs/job-board';
import { JobAudit } from './job-audit';
import { JobRelay } from './job-relay';
import { Membership } from './membership';
import { Whereabouts } from './whereabouts';

const sealingKey = new Uint8Array(32);
const log = silentLogger;
const inAnHour = () => Date.now() + 3_600_000;

/** What a master has for jobs, with the one minion `web`. It audits only when it is told to. */
class Master {
  offers = [];

  async start(url, name) {
    const store = (this.store = await openSharedStore(url, log));
    const whereabouts = new Whereabouts(store);
    const masterOf = (minion) => whereabouts.masterOf(minion);
    const cluster = (this.cluster = new Membership({ store, card: { name, version: '1' }, sealingKey, masterOf, log }));
    const shared = new JobRelay(store, cluster, whereabouts);
    const daemonOf = () => (this.daemon?.channel.isOpen ? this.daemon : undefined);
    const roster = { daemonOf, isConnected: (id) => Boolean(daemonOf() ?? cluster.peerHolding(id)) };
    const rest = {
      events: new EventBus(),
      siteDigest() {},
      sources: { stamp: () => ({}), async share() {} },
      sealingKey,
      log,
    };
    const jobs = (this.jobs = new JobBoard({ store, roster, cluster, shared, ...rest }));
    this.audit = new JobAudit({ store, cluster, roster, jobs, handovers: shared.handovers });
    await cluster.start({
      meet: (peer) => peer.serve(routes(...shared.routes(jobs)), peer),
      take: ({ presence }) => presence.forEach((each) => each && whereabouts.learn(each)),
      keepUp: async (seat) => {
        await Promise.all([shared.followed.keepUp(), this.audit.endOrphans(seat)]);
      },
    });
    return this;
  }

  async connect(held = []) {
    const masterEnd = new Channel({ send: (bytes) => minionEnd.receive(bytes), close() {} }, log);
    const minionEnd = new Channel({ send: (bytes) => masterEnd.receive(bytes), close() {} }, log);
    minionEnd.serve(routes(hear(fromMaster.job, ({ jid }) => this.offers.push(jid))), null);
    const daemon = new Session('web', 'daemon', masterEnd);
    await this.jobs.reconcile(daemon, new Set(held));
    return (this.daemon = daemon);
  }

  async dispatch(waitsUntil) {
    await this.cluster.catchUp();
    const watched = { jid: undefined, outcomes: [] };
    const calls = [{ fun: 'test.ping', args: [], kwargs: dict() }];
    await this.jobs.dispatch({
      job: { calls, target: 'web', targetType: 'glob', user: 'ops', waitsUntil },
      target: parseTarget('web', { type: 'glob' }),
      minions: ['web'],
      missing: [],
      patienceMs: this.patienceMs ?? 60_000,
      watcher: {
        started: (jid) => (watched.jid = jid),
        progress() {},
        ended: (_, { outcome }) => watched.outcomes.push(outcome),
      },
    });
    return watched;
  }

  /** The next such write is committed, and the connection breaks before that is confirmed. */
  loseConfirmationOf(write) {
    const real = this.store[write].bind(this.store);
    jest.spyOn(this.store, write).mockImplementationOnce(async (...args) => {
      await real(...args);
      throw new WriteInDoubtError(new StoreAwayError('the connection broke'));
    });
  }

  async auditTwice() {
    await this.audit.squareHeld();
    await this.audit.squareHeld();
  }

  async stop() {
    this.daemon = undefined;
    this.jobs.close();
    await this.cluster.close();
    await this.store.close();
  }
}

describeNeeding(POSTGRES_PROGRAMS, 'a job between two masters', () => {
  let postgres, one, other;
  const latestOutcome = async () => {
    const [{ jid }] = await other.store.jobs({ limit: 1 });
    return (await other.store.outcomes(jid)).get('web') ?? 'running';
  };

  beforeAll(async () => {
    postgres = await Postgres.create();
  });
  beforeEach(async () => {
    const url = await postgres.freshDatabase();
    [one, other] = [await new Master().start(url, 'one'), await new Master().start(url, 'other')];
    await one.store.editKeys({ put: [{ id: 'web', publicKey: 'key', state: 'accepted' }] });
  });
  afterEach(() => Promise.all([one.stop(), other.stop()]));
  afterAll(() => postgres?.close());

  test('is not connected, and not lost, when its sender dies before it has asked the other master', async () => {
    await other.connect();
    one.patienceMs = 0;
    jest.spyOn(JobRelay.prototype, 'handOver').mockImplementationOnce(() => undefined);
    await one.dispatch();
    await one.cluster.close();
    await waitFor('the part to end', async () => (await latestOutcome()) !== 'running');
    expect(await latestOutcome()).toBe('not connected');
  });

  test('is not connected when it was stored although it was refused', async () => {
    await other.connect();
    one.loseConfirmationOf('addJob');
    await expect(one.dispatch()).rejects.toThrow('runs nowhere');
    await one.auditTwice();
    expect([await latestOutcome(), other.offers]).toEqual(['not connected', []]);
  });

  test('that waits is not said to run nowhere, when it may have been stored', async () => {
    one.loseConfirmationOf('addJob');
    await expect(one.dispatch(inAnHour())).rejects.toThrow(/If it was stored, it waits as \d{20}/);
    jest.spyOn(one.store, 'addJob').mockRejectedValueOnce(new StoreAwayError('the connection was refused'));
    await expect(one.dispatch(inAnHour())).rejects.toThrow('runs nowhere');
  });

  test('that was taken over unawares ends once its minion has listed its jobs again', async () => {
    const { channel } = await other.connect();
    other.loseConfirmationOf('takeOver');
    const { outcomes } = await one.dispatch();
    await waitFor('the takeover', async () => (await other.store.heldParts()).length === 1);
    await other.auditTwice();
    expect(channel.isOpen).toBe(false);
    await other.connect();
    await waitFor('the operator to hear', () => outcomes.length > 0);
    expect([outcomes, other.offers]).toEqual([['not connected'], []]);
  });

  test('is left alone by the audit while it runs', async () => {
    const daemon = await other.connect();
    const { jid } = await one.dispatch();
    await waitFor('the offer', () => other.offers.length > 0);
    expect(await other.jobs.grant(daemon, jid, 7)).toBe(true);
    await Promise.all([one.auditTwice(), other.auditTwice()]);
    expect([await latestOutcome(), daemon.channel.isOpen]).toEqual(['running', true]);
  });

  test('that waits is not granted by a master that its minion has left', async () => {
    const { jid } = await one.dispatch(inAnHour());
    const stale = await one.connect();
    const fresh = await other.connect();
    expect([await one.jobs.grant(stale, jid, 7), await other.jobs.grant(fresh, jid, 7)]).toEqual([false, true]);
  });

  test('that waits is not offered again when its minion has taken it before the other master asks', async () => {
    const daemon = await other.connect();
    const offerForPeer = other.jobs.offerForPeer.bind(other.jobs);
    const asked = new Promise((resolve) => {
      jest.spyOn(other.jobs, 'offerForPeer').mockImplementationOnce(async (relayed, takeOver) => {
        await other.jobs.grant(daemon, relayed.job.jid, 7);
        return offerForPeer(relayed, takeOver).finally(resolve);
      });
    });
    await one.dispatch(inAnHour());
    await asked;
    expect([other.offers, other.jobs.runningParts()]).toMatchObject([[], [{ pid: 7, isOffered: false }]]);
  });

  test('keeps its minion from joining until the store has what the minion holds', async () => {
    await one.connect();
    await one.dispatch();
    jest.spyOn(other.store, 'declarePart').mockRejectedValueOnce(new StoreAwayError('the connection broke'));
    await expect(other.connect()).rejects.toThrow('the connection broke');
    await other.connect();
    expect(await latestOutcome()).toBe('not connected');
  });
});
