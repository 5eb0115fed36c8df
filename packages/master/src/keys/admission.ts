import { arrivesWithin, BrineError, dict, type KeyRecord, type KeyState, type Logger } from '@brine/core';
import { answer, awaitDecision, fingerprint, routes } from '@brine/transport';
import type { Applicant, Channel, KeyChange, Routes } from '@brine/transport';
import type { Cluster } from '../cluster/cluster';
import { toPeer } from '../cluster/messages';
import type { EventBus } from '../events';
import { Allowance } from '../fleet/allowance';
import type { Roster } from '../fleet/roster';
import { Session } from '../fleet/session';
import type { KeyDesk } from './key-desk';
import type { VouchedKey } from './key-import';

const KEYS = { kind: 'keys' } as const;

const JOIN_PATIENCE_MS = 10_000;
/** The daemon, and each `salt-call` that is running. */
const MAX_CONNECTIONS_A_KEY = 64;

const DECISIONS = { accept: 'accepted', reject: 'rejected', delete: 'deleted' } as const;

type Decision = (typeof DECISIONS)[KeyChange['action']];

interface Connection {
  readonly applicant: Applicant;
  /** Unset while the key is being judged. */
  state?: KeyState;
  /** Set if the keys of its id have changed meanwhile. */
  isOvertaken?: boolean;
  /** Set while the key is pending. */
  decide?: ((decision: Decision) => void) | undefined;
}

export interface AdmissionParts {
  readonly desk: KeyDesk;
  readonly roster: Roster;
  readonly cluster: Cluster;
  readonly events: EventBus;
  readonly acceptedRoutes: Routes<Session>;
  readonly autoAccept: boolean;
  readonly log: Logger;
}

const pendingRoutes = routes<{ channel: Channel; decision: Promise<Decision> }>(
  answer(awaitDecision, (_, { channel, decision }) => {
    // Once is enough, and each request that waits takes memory.
    channel.serve(routes(), null);
    return decision;
  }),
);

/** Gives each connection the rights of its key, and takes them away the moment that the key loses them. */
export class Admission {
  readonly #parts: AdmissionParts;
  readonly #connections = new Map<string, Set<Connection>>();
  readonly #allowances = new Map<string, Allowance>();
  /** The minions whose keys have just been accepted, until they are ready for jobs. */
  readonly #joining = new Set<Promise<unknown>>();

  constructor(parts: AdmissionParts) {
    this.#parts = parts;
  }

  async admit(applicant: Applicant): Promise<KeyState> {
    const { desk, roster, events, autoAccept, log } = this.#parts;
    const { id, publicKey, channel } = applicant;
    // Tracked before it is judged, so that a change of its key in between cannot pass it by.
    const connection = this.#track(applicant);
    let state: KeyState | undefined;
    while (state === undefined || connection.isOvertaken) {
      connection.isOvertaken = false;
      state = await desk.judge(id, publicKey, autoAccept);
    }
    connection.state = state;
    if (state === 'accepted') {
      // The key may have been accepted just now, here or on another master.
      if (roster.keyOf(id) !== publicKey) this.follow(id, [{ id, publicKey, state }]);
      this.#welcome(applicant);
    } else if (state === 'pending') {
      channel.serve(pendingRoutes, {
        channel,
        decision: new Promise<Decision>((resolve) => (connection.decide = resolve)),
      });
    }
    log[state === 'denied' ? 'warn' : 'info'](`the key of ${id} is ${state}: ${fingerprint(publicKey)}`);

    const act = { accepted: 'accept', pending: 'pend', rejected: 'reject', denied: 'denied' }[state];
    events.fire(
      'salt/auth',
      () => dict({ id, act, pub: publicKey, result: act === 'accept' || act === 'pend' }),
      undefined,
      KEYS,
    );
    return state;
  }

  /** Resolves once the waiting minions that it accepts have joined, so that the operator's next command reaches them. */
  async change({ action, keys }: KeyChange): Promise<KeyRecord[]> {
    const { desk, events, log } = this.#parts;
    // Each key is enforced as soon as it is stored, whatever becomes of the others.
    const changed = keys.map(async (key) => {
      if ((await desk.change({ action, keys: [key] })).length === 0) return [];
      const decision = DECISIONS[action];
      if (decision !== 'deleted') this.follow(key.id, [{ ...key, state: decision }]);
      else if (key.state !== 'denied') this.follow(key.id, []);
      log.info(`the key of ${key.id} was ${decision}`);
      events.fire('salt/key', () => dict({ id: key.id, act: action, result: true }), undefined, KEYS);
      return [key];
    });
    const stored = (await Promise.all(changed)).flat();
    await this.#takeEffect();
    return stored;
  }

  /** As `change`, for keys that need not have been offered yet. */
  async import(keys: readonly VouchedKey[]): Promise<KeyRecord[]> {
    const { desk, events, log } = this.#parts;
    const written = await desk.import(keys);
    for (const key of written.filter(({ state }) => state === 'accepted')) {
      this.follow(key.id, [key]);
      log.info(`the key of ${key.id} was accepted`);
      events.fire('salt/key', () => dict({ id: key.id, act: 'accept', result: true }), undefined, KEYS);
    }
    await this.#takeEffect();
    return [...written];
  }

  /** Brings the roster and the connections of an id into line with its keys. To do so twice changes nothing. */
  follow(id: string, keys: readonly KeyRecord[]): void {
    const { roster } = this.#parts;
    const standing = keys.find(({ state }) => state !== 'denied');
    const acceptedKey = standing?.state === 'accepted' ? standing.publicKey : undefined;
    if (roster.keyOf(id) !== acceptedKey) {
      roster.remove(id);
      this.#allowances.delete(id);
      if (acceptedKey !== undefined) roster.add(id, acceptedKey);
    }
    for (const connection of this.#connections.get(id) ?? []) this.#enforce(connection, standing);
  }

  /** Knows no key any more, so that each minion connects again and is judged afresh. */
  forgetAll(): void {
    for (const connections of this.#connections.values()) {
      for (const { applicant } of connections) applicant.channel.close('the master has long been without its store');
    }
    for (const id of this.#parts.roster.ids()) this.follow(id, []);
  }

  async joins(): Promise<void> {
    await arrivesWithin(JOIN_PATIENCE_MS, Promise.all(this.#joining));
  }

  async #takeEffect(): Promise<void> {
    await Promise.all([this.joins(), this.#parts.cluster.askAll(toPeer.followKeys, null, JOIN_PATIENCE_MS)]);
  }

  #enforce(connection: Connection, standing: KeyRecord | undefined): void {
    const { applicant, state, decide } = connection;
    const { id, publicKey, channel } = applicant;
    if (state === undefined) connection.isOvertaken = true;
    else if (standing && standing.publicKey !== publicKey) channel.close(`the key of ${id} was replaced`);
    else if (standing?.state !== state) {
      const decision = standing?.state === 'accepted' || standing?.state === 'rejected' ? standing.state : 'deleted';
      connection.decide = undefined;
      if (decide && decision === 'accepted') this.#awaitJoin(connection);
      if (decide) decide(decision);
      else channel.close(`the key of ${id} was ${decision}`);
    }
  }

  #awaitJoin(connection: Connection): void {
    connection.state = 'accepted';
    const { settled } = this.#welcome(connection.applicant);
    this.#joining.add(settled);
    void arrivesWithin(JOIN_PATIENCE_MS, settled).then(() => this.#joining.delete(settled));
  }

  #welcome({ id, role, channel }: Applicant): Session {
    const allowance = this.#allowances.get(id) ?? new Allowance();
    this.#allowances.set(id, allowance);
    const session = new Session(id, role, channel, allowance);
    channel.serve(this.#parts.acceptedRoutes, session);
    return session;
  }

  #track(applicant: Applicant): Connection {
    const { id, publicKey, channel } = applicant;
    const connection: Connection = { applicant };
    const ofId = this.#connections.get(id) ?? new Set();
    if ([...ofId].filter((other) => other.applicant.publicKey === publicKey).length >= MAX_CONNECTIONS_A_KEY) {
      throw new BrineError(`this key already has ${MAX_CONNECTIONS_A_KEY} connections`);
    }
    this.#connections.set(id, ofId.add(connection));
    void channel.closed.then(({ reason, isPeerAtFault }) => {
      if (isPeerAtFault) this.#parts.log.warn(`closed a connection of ${id}: ${reason}`);
      ofId.delete(connection);
      if (ofId.size === 0) this.#connections.delete(id);
    });
    return connection;
  }
}
