import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { BrineError, commandName, describeError, unlessAborted, within, type Logger } from '@brine/core';
import { ConnectionLostError, type Channel } from '../channel/channel';
import type { Request } from '../channel/message';
import { fingerprint, type KeyPair } from '../keys/key-pair';
import { describeAddress } from './address';
import type { MasterTrust } from './master-trust';
import { awaitDecision, LATER_MESSAGES, type Role } from './messages';

const FIRST_RETRY_MS = 100;

/** How long a running job waits for a master that has gone away. */
export const MASTER_PATIENCE_MS = 120_000;

export interface LinkOptions {
  readonly master: { readonly host: string; readonly port: number; readonly keyPort: number; readonly ipv6: boolean };
  readonly id: string;
  readonly role: Role;
  readonly keys: KeyPair;
  readonly trust: MasterTrust;
  readonly log: Logger;
  /** In milliseconds: after a connection is lost, at most, and after the master has turned the key down. */
  readonly waits: { readonly afterLoss: number; readonly longest: number; readonly afterRefusal: number };
  /** Readies each new connection. Requests through the link wait until it has. */
  readonly onConnect: (channel: Channel) => Promise<void>;
}

class KeyNotAcceptedError extends BrineError {}

/** A minion's standing link to its master, across any number of connections. */
export class MasterLink {
  readonly #options: LinkOptions;
  readonly #stopping = new AbortController();
  readonly #waiting = new Set<(channel: Channel) => void>();
  /** The signals of the jobs that have waited in vain since the last connection. */
  #outwaited = new WeakSet<AbortSignal>();
  #latest: Channel | undefined;
  #ready: Channel | undefined;
  #masterKnows: readonly string[] = [];

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  /** The connection, while there is one. */
  get channel(): Channel | undefined {
    return this.#ready?.isOpen ? this.#ready : undefined;
  }

  get keys(): KeyPair {
    return this.#options.keys;
  }

  /** Tries once, and throws what went wrong. */
  async connect(): Promise<Channel> {
    const channel = await this.#dial();
    try {
      await this.#options.onConnect(channel);
    } catch (error) {
      channel.close(describeError(error));
      throw error;
    }
    this.#ready = channel;
    this.#outwaited = new WeakSet();
    for (const resume of this.#waiting) resume(channel);
    this.#waiting.clear();
    return channel;
  }

  /** Connects again after every failure, with jittered back-off, until `close`. */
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
        ceiling = error instanceof KeyNotAcceptedError ? waits.afterRefusal : Math.min(ceiling * 1.5, waits.longest);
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
      return new BrineError(`the master at ${this.#address} has been away for ${MASTER_PATIENCE_MS / 1000} s`);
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

  close(): void {
    this.#stopping.abort();
    this.#latest?.lose('the minion is stopping');
  }

  get #address(): string {
    return describeAddress(this.#options.master);
  }

  async #dial(): Promise<Channel> {
    const { master, trust, role, log } = this.#options;
    const { signal } = this.#stopping;
    const unreachable = (error: unknown) =>
      new BrineError(`cannot reach the master at ${this.#address}: ${describeError(error)}`);

    const host = await unlessAborted(signal, resolveHost(master)).catch((error: unknown) => {
      throw unreachable(error);
    });
    const keyPort = { host, port: master.keyPort };
    const masterKey = await trust.masterKey(keyPort, signal);
    const address = { host, port: master.port };
    // A masterless run does not pay for loading ZeroMQ.
    const { dialMaster } = await import('./dial');
    const { channel, keyState, knows } = await dialMaster({ ...this.#options, address, masterKey, signal }).catch(
      async (error: unknown) => {
        await trust.assertUnchanged(masterKey, keyPort, signal);
        throw unreachable(error);
      },
    );
    this.#latest = channel;
    this.#masterKnows = knows;

    let verdict: Verdict = keyState;
    if (verdict === 'pending' && role === 'daemon') {
      log.warn(this.#explain(verdict));
      verdict = await channel.request(awaitDecision, null);
    }
    if (verdict === 'accepted') return channel;
    channel.lose('the key is not accepted');
    throw new KeyNotAcceptedError(this.#explain(verdict));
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

// ZeroMQ would look the name up on its one I/O thread, and say nothing when that fails.
async function resolveHost({ host, ipv6 }: LinkOptions['master']): Promise<string> {
  return (await lookup(host, { order: ipv6 ? 'ipv6first' : 'ipv4first' })).address;
}
