import { setTimeout as sleep } from 'node:timers/promises';
import { BrineError, commandName, describeError, unlessAborted, within, type Logger } from '@brine/core';
import { ConnectionLostError, type Channel } from '../channel/channel';
import type { Request } from '../channel/message';
import { fingerprint, type KeyPair } from '../keys/key-pair';
import { describeAddress, resolveHost } from './address';
import type { Connection } from './dial';
import { MasterList, type Master } from './master-list';
import type { MasterTrust } from './master-trust';
import { awaitDecision, LATER_MESSAGES, type Role } from './messages';

const FIRST_RETRY_MS = 100;
/** In the last of these, a master has about as long for its hello as one that is alone. */
const PATIENT_ROUNDS = 3;

/** How long a running job waits for a master that has gone away. */
export const MASTER_PATIENCE_MS = 120_000;

export interface LinkOptions {
  /** They hold copies of one key. */
  readonly masters: readonly Master[];
  readonly isShuffled: boolean;
  readonly ipv6: boolean;
  readonly id: string;
  readonly role: Role;
  readonly keys: KeyPair;
  readonly trust: MasterTrust;
  readonly log: Logger;
  /** In milliseconds: after a connection is lost, at most, and after the master has turned the key down. */
  readonly waits: { readonly afterLoss: number; readonly longest: number; readonly afterRefusal: number };
  /** Readies each new connection. Requests through the link wait until it has. */
  readonly onConnect: (channel: Channel, master: Master) => Promise<void>;
}

class KeyNotAcceptedError extends BrineError {}

class TooSlowError extends BrineError {}

class NoMasterError extends BrineError {
  constructor(readonly faults: readonly unknown[]) {
    super(`no master took this minion: ${[...new Set(faults.map(describeError))].join('; ')}`);
  }
}

function isDueTo(kind: typeof BrineError, error: unknown): boolean {
  return (error instanceof NoMasterError ? error.faults : [error]).some((fault) => fault instanceof kind);
}

/**
 * A minion's standing link to its masters, across any number of connections. It closes each before it dials the next:
 * masters that share a store rely on a daemon never having two.
 */
export class MasterLink {
  readonly #options: LinkOptions;
  readonly #masters: MasterList;
  /** What has been logged of each master since the last connection. */
  readonly #complaints = new Map<Master, string>();
  readonly #stopping = new AbortController();
  readonly #waiting = new Set<(channel: Channel) => void>();
  /** The signals of the jobs that have waited in vain since the last connection. */
  #outwaited = new WeakSet<AbortSignal>();
  #latest: Channel | undefined;
  #ready: Channel | undefined;
  #address = '';
  #masterKnows: readonly string[] = [];

  constructor(options: LinkOptions) {
    this.#options = options;
    this.#masters = new MasterList(options.masters, options.isShuffled);
  }

  /** The connection, while there is one. */
  get channel(): Channel | undefined {
    return this.#ready?.isOpen ? this.#ready : undefined;
  }

  get keys(): KeyPair {
    return this.#options.keys;
  }

  /** Tries each master once, and throws what went wrong. */
  async connect(): Promise<Channel> {
    const { round } = this.#masters;
    const faults: unknown[] = [];
    for (const master of round) {
      try {
        return await this.#connectTo(master);
      } catch (error) {
        if (!this.#masters.hasSeveral || this.#stopping.signal.aborted) throw error;
        if (error instanceof TooSlowError) this.#masters.noteTooSlow(master);
        if (faults.push(error) < round.length) this.#passOver(master, describeError(error));
      }
    }
    throw new NoMasterError(faults);
  }

  /** For a command, which does not wait for masters that are down, but does for those that may only be busy. */
  async connectPatiently(): Promise<Channel> {
    for (let round = 1; ; round++) {
      try {
        return await this.connect();
      } catch (error) {
        if (round === PATIENT_ROUNDS || !isDueTo(TooSlowError, error)) throw error;
      }
    }
  }

  /** Connects again after every loss or failed round, with jittered back-off, until `close`. */
  async keepConnected(): Promise<void> {
    const { log, waits } = this.#options;
    const { signal } = this.#stopping;
    let ceiling = FIRST_RETRY_MS;
    let lastComplaint: string | undefined;
    while (!signal.aborted) {
      let complaint: string;
      try {
        const channel = this.channel ?? (await this.connect());
        log.info(`connected to the master at ${this.#address}`);
        complaint = `lost the master at ${this.#address}: ${(await channel.closed).reason}`;
        [ceiling, lastComplaint] = [waits.afterLoss, undefined];
      } catch (error) {
        complaint = describeError(error);
        ceiling = isDueTo(KeyNotAcceptedError, error) ? waits.afterRefusal : Math.min(ceiling * 1.5, waits.longest);
      }
      if (this.#stopping.signal.aborted) return;
      if (complaint !== lastComplaint) log.warn(`${complaint}; trying again`);
      lastComplaint = complaint;
      ceiling = Math.max(ceiling, FIRST_RETRY_MS);
      await sleep(ceiling * (0.25 + Math.random() / 2), undefined, { signal }).catch(() => undefined);
    }
  }

  /** The connection, as soon as there is one. A job waits once for each absence, however much it has to ask. */
  async connected(signal: AbortSignal): Promise<Channel> {
    if (this.channel) return this.channel;
    const late = () => {
      this.#outwaited.add(signal);
      return new BrineError(`${this.#masters.describe()} has been away for ${MASTER_PATIENCE_MS / 1000} s`);
    };
    if (this.#outwaited.has(signal)) throw late();
    let resume: (channel: Channel) => void = () => undefined;
    const arrival = new Promise<Channel>((resolve) => this.#waiting.add((resume = resolve)));
    try {
      return await within(MASTER_PATIENCE_MS, unlessAborted(signal, arrival), late);
    } finally {
      this.#waiting.delete(resume);
    }
  }

  /** Makes a request that does no harm when repeated, and repeats it if the connection is lost. */
  async ask<Body, Reply>(message: Request<Body, Reply>, body: NoInfer<Body>, signal: AbortSignal): Promise<Reply> {
    for (;;) {
      const channel = await this.connected(signal);
      if (LATER_MESSAGES.includes(message.name) && !this.#masterKnows.includes(message.name))
        throw new BrineError(`the master runs an older release of Brine, which cannot be asked for a ${message.name}`);
      try {
        return await unlessAborted(signal, channel.request(message, body));
      } catch (error) {
        if (!(error instanceof ConnectionLostError)) throw error;
      }
    }
  }

  /**
   * Leaves a master that has lost its store, but only for one that has not. While the store is down for all of them,
   * running jobs need the connection that they have, and no new one can be made.
   */
  async moveIfAnotherServes(): Promise<void> {
    const { channel } = this;
    await sleep(Math.random() * this.#options.waits.afterLoss, undefined, { ref: false });
    for (const master of this.#masters.round.slice(0, -1)) {
      if (!channel?.isOpen) return;
      // A master judges a key from the store, and offers a caller no job.
      const probe = await this.#dial(master, 'caller').catch(() => undefined);
      probe?.channel.close('the minion only wanted to know that the master serves');
      if (probe?.keyState === 'accepted') channel.close('the master is cut off from its cluster, and another is not');
    }
  }

  close(): void {
    this.#stopping.abort();
    this.#latest?.lose('the minion is stopping');
  }

  #passOver(master: Master, complaint: string): void {
    if (this.#complaints.get(master) !== complaint) this.#options.log.warn(`${complaint}; trying the next master`);
    this.#complaints.set(master, complaint);
  }

  async #connectTo(master: Master): Promise<Channel> {
    const { channel, keyState, knows } = await this.#dial(master);
    this.#latest = channel;
    this.#address = describeAddress(master);
    this.#masterKnows = knows;
    try {
      await this.#awaitAcceptance(channel, keyState);
      await this.#join(channel, master);
    } catch (error) {
      channel.close(describeError(error));
      if (!this.#masters.hasSeveral || error instanceof KeyNotAcceptedError || error instanceof TooSlowError)
        throw error;
      throw new BrineError(`cannot join the master at ${this.#address}: ${describeError(error)}`);
    }
    this.#masters.noteJoined(master);
    this.#complaints.clear();
    this.#ready = channel;
    this.#outwaited = new WeakSet();
    for (const resume of this.#waiting) resume(channel);
    this.#waiting.clear();
    return channel;
  }

  async #dial(master: Master, role = this.#options.role): Promise<Connection> {
    // A masterless run does not pay for loading ZeroMQ.
    const { dialMaster, HUNG_UP } = await import('./dial');
    const { trust, ipv6 } = this.#options;
    const { hasSeveral } = this.#masters;
    const cannotReach = `cannot reach the master at ${describeAddress(master)}`;

    const dial = async (signal: AbortSignal): Promise<Connection> => {
      const host = await unlessAborted(signal, resolveHost(master.host, ipv6)).catch((error: unknown) => {
        throw new BrineError(`${cannotReach}: ${describeError(error)}`);
      });
      const keyPort = { host, port: master.keyPort };
      const masterKey = await trust.masterKey(keyPort, signal);
      try {
        return await dialMaster({ ...this.#options, role, address: { host, port: master.port }, masterKey, signal });
      } catch (error) {
        const reason = describeError(error);
        // A master that has answered, or is not there, has no key to be wrong about.
        const mayHaveAnotherKey = hasSeveral && reason === HUNG_UP;
        if (mayHaveAnotherKey || !hasSeveral) await trust.assertUnchanged(masterKey, keyPort, signal, hasSeveral);
        throw new BrineError(
          `${cannotReach}: ${reason}${mayHaveAnotherKey ? '; does it have the same key as the others?' : ''}`,
        );
      }
    };

    const { hello } = this.#masters.patienceWith(master);
    if (hello === undefined) return dial(this.#stopping.signal);
    const late = () => new TooSlowError(`${cannotReach}: it did not answer in time`);
    return abortedAfter(hello, this.#stopping.signal, dial, late);
  }

  async #awaitAcceptance(channel: Channel, keyState: Verdict): Promise<void> {
    let verdict = keyState;
    if (verdict === 'pending' && this.#options.role === 'daemon') {
      this.#options.log.warn(this.#explain(verdict));
      verdict = await channel.request(awaitDecision, null);
    }
    if (verdict === 'accepted') return;
    channel.lose('the key is not accepted');
    throw new KeyNotAcceptedError(this.#explain(verdict));
  }

  /** A master that waits for its database still sends pulses, so they do not end this. */
  #join(channel: Channel, master: Master): Promise<void> {
    const { join } = this.#masters.patienceWith(master);
    if (join === undefined) return this.#options.onConnect(channel, master);
    const late = () => new TooSlowError(`cannot join the master at ${this.#address}: it did not answer in time`);
    const joinUntil = (signal: AbortSignal) => {
      signal.addEventListener('abort', () => channel.close('the minion has stopped waiting'));
      return this.#options.onConnect(channel, master);
    };
    return abortedAfter(join, this.#stopping.signal, joinUntil, late);
  }

  #explain(verdict: Exclude<Verdict, 'accepted'>): string {
    const { id, keys } = this.#options;
    return {
      pending: `the master has not yet accepted the key of ${id}, whose fingerprint is ${fingerprint(keys.publicKey)}`,
      rejected: `the master has rejected the key of ${id}`,
      deleted: `the master has deleted the key of ${id}`,
      denied: `the master knows another key for ${id}; if this host replaces that one, delete its key with ${commandName('salt-key')} -d`,
    }[verdict];
  }
}

type Verdict = 'accepted' | 'pending' | 'rejected' | 'denied' | 'deleted';

/** Aborts `work` when its time is up, or with `outer`, and waits until it has let go of what it holds. */
async function abortedAfter<T>(
  milliseconds: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
  late: () => Error,
): Promise<T> {
  outer.throwIfAborted();
  // `AbortSignal.any` would leave a reference on `outer` at every attempt.
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, milliseconds);
  outer.addEventListener('abort', abort);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted && !outer.aborted ? late() : error;
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', abort);
  }
}
