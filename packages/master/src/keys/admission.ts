import { arrivesWithin, BrineError, dict, type KeyRecord, type KeyState, type Logger } from '@brine/core';
import { answer, awaitDecision, fingerprint, routes } from '@brine/transport';
import type { Applicant, Channel, KeyChange, Routes } from '@brine/transport';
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
  /** Set while the key is pending. */
  decide?: ((decision: Decision) => void) | undefined;
}

export interface AdmissionParts {
  readonly desk: KeyDesk;
  readonly roster: Roster;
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

  constructor(parts: AdmissionParts) {
    this.#parts = parts;
  }

  async admit(applicant: Applicant): Promise<KeyState> {
    const { desk, events, autoAccept, log } = this.#parts;
    const { id, publicKey, channel } = applicant;
    // Tracked before it is judged, so that a change of its key in between cannot pass it by.
    const connection = this.#track(applicant);
    const state = await desk.judge(id, publicKey, autoAccept);
    if (state === 'accepted') this.#welcome(applicant);
    else if (state === 'pending') {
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
    const { desk, events } = this.#parts;
    const joining: Promise<unknown>[] = [];
    // Each key is enforced as soon as it is stored, whatever becomes of the others.
    const changed = keys.map(async (key) => {
      if ((await desk.change({ action, keys: [key] })).length === 0) return [];
      joining.push(...this.#enforce(key, DECISIONS[action]));
      events.fire('salt/key', () => dict({ id: key.id, act: action, result: true }), undefined, KEYS);
      return [key];
    });
    const stored = (await Promise.all(changed)).flat();
    await arrivesWithin(JOIN_PATIENCE_MS, Promise.all(joining));
    return stored;
  }

  /** As `change`, for keys that need not have been offered yet. */
  async import(keys: readonly VouchedKey[]): Promise<KeyRecord[]> {
    const written = await this.#parts.desk.import(keys);
    const accepted = written.filter(({ state }) => state === 'accepted');
    const joining = accepted.flatMap((key) => this.#enforce(key, 'accepted'));
    for (const { id } of accepted)
      this.#parts.events.fire('salt/key', () => dict({ id, act: 'accept', result: true }), undefined, KEYS);
    await arrivesWithin(JOIN_PATIENCE_MS, Promise.all(joining));
    return [...written];
  }

  #enforce({ id, publicKey, state }: KeyRecord, decision: Decision): Promise<unknown>[] {
    if (state === 'denied' && decision === 'deleted') return [];
    const { roster, log } = this.#parts;
    log.info(`the key of ${id} was ${decision}`);
    roster.remove(id);
    this.#allowances.delete(id);
    if (decision === 'accepted') roster.add(id);

    const joining: Promise<unknown>[] = [];
    for (const connection of this.#connections.get(id) ?? []) {
      const { applicant, decide } = connection;
      connection.decide = undefined;
      if (!decide || applicant.publicKey !== publicKey) {
        applicant.channel.close(`the key of ${id} was ${applicant.publicKey === publicKey ? decision : 'replaced'}`);
        continue;
      }
      if (decision === 'accepted') joining.push(this.#welcome(applicant).settled);
      decide(decision);
    }
    return joining;
  }

  #welcome({ id, role, channel }: Applicant): Session {
    const allowance = this.#allowances.get(id) ?? new Allowance();
    this.#allowances.set(id, allowance);
    const session = new Session(id, role, channel, allowance);
    if (channel.isOpen) this.#parts.roster.add(id);
    channel.serve(this.#parts.acceptedRoutes, session);
    return session;
  }

  #track(applicant: Applicant): Connection {
    const { id, publicKey, channel } = applicant;
    const connection = { applicant };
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
