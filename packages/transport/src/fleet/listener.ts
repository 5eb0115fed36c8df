import { randomBytes } from 'node:crypto';
import { BrineError, type KeyState, type Logger } from '@brine/core';
import { Router } from 'zeromq';
import type { Channel } from '../channel/channel';
import { answer, routes } from '../channel/message';
import type { KeyPair } from '../keys/key-pair';
import { curveText } from '../keys/z85';
import { bindError, describeAddress, type Address } from './address';
import { Line } from './line';
import { fromStranger, LATER_MESSAGES, type Role } from './messages';
import { isProved } from './proof';
import { ProtocolCheck } from './protocol-check';
import { assertCapableZeromq, SOCKET_OPTIONS } from './zeromq';

/** A connection whose other end has proved that it holds `publicKey`. Whether that key stands for `id` is open. */
export interface Applicant {
  readonly id: string;
  readonly role: Role;
  readonly publicKey: string;
  readonly channel: Channel;
}

export interface ListenerOptions {
  readonly address: Address;
  /** The subnets, in CIDR form, from which to take connections. With none, any address may connect. */
  readonly allowed: readonly string[];
  /** How often each side gives a sign of life. */
  readonly pulseMs: number;
  readonly keys: KeyPair;
  readonly log: Logger;
  /** Judges the key. Until this serves routes on the channel, the applicant can send nothing. */
  readonly admit: (applicant: Applicant) => Promise<KeyState>;
}

interface Peer {
  /** Chosen by the minion and hidden by CURVE. It is a bearer token for the connection, so it is never logged. */
  readonly routingId: string;
  readonly line: Line;
  challenge?: string;
  isProved?: boolean;
}

const ZMQ_ROUTER_NOTIFY = 97;
const ZMQ_NOTIFY_DISCONNECT = 2;
const ZMQ_BATCH_SIZES = [101, 102];
/** Each peer has a buffer of this size for each direction. A larger message passes them by. */
const BATCH_BYTES = 1024;

class NotifyingRouter extends Router {
  constructor(options: ConstructorParameters<typeof Router>[0]) {
    super(options);
    this.setInt32Option(ZMQ_ROUTER_NOTIFY, ZMQ_NOTIFY_DISCONNECT);
    for (const option of ZMQ_BATCH_SIZES) this.setInt32Option(option, BATCH_BYTES);
  }
}

/** The master's end of `ret_port`: one ROUTER, a channel for each peer, and the hello that every peer begins with. */
export class MinionListener {
  readonly #router: Router;
  readonly #options: ListenerOptions;
  readonly #peers = new Map<string, Peer>();
  readonly #protocol: ProtocolCheck;
  readonly #pulses: NodeJS.Timeout;

  readonly #beforeGreeting = routes<Peer>(
    answer(fromStranger.greet, ({ protocol }, peer) => {
      this.#protocol.assertSpoken(protocol);
      peer.challenge = randomBytes(16).toString('hex');
      peer.line.channel.serve(this.#beforeHello, peer);
      return { challenge: peer.challenge, pulseMs: this.#options.pulseMs, knows: [...LATER_MESSAGES] };
    }),
  );

  readonly #beforeHello = routes<Peer>(
    answer(fromStranger.hello, ({ id, role, publicKey, proof }, peer) => {
      const {
        line: { channel },
        challenge = '',
        routingId,
      } = peer;
      channel.serve(routes(), null);
      if (!isProved({ challenge, routingId, id, role }, proof, this.#options.keys, publicKey)) {
        throw new BrineError('the proof does not fit the key');
      }
      peer.isProved = true;
      return this.#options.admit({ id, role, publicKey, channel });
    }),
  );

  private constructor(options: ListenerOptions) {
    this.#options = options;
    this.#protocol = new ProtocolCheck(options.log);
    this.#router = new NotifyingRouter({
      ...SOCKET_OPTIONS,
      curveServer: true,
      curveSecretKey: curveText(options.keys.secretKey),
      ipv6: options.address.host.includes(':'),
      mandatory: true,
      handover: false,
      backlog: 4096,
    });
    // Each assignment adds a filter.
    for (const subnet of acceptFilters(options)) this.#router.tcpAcceptFilter = subnet;
    this.#pulses = setInterval(() => {
      for (const { line } of this.#peers.values()) line.pulse();
    }, options.pulseMs).unref();
  }

  static async open(options: ListenerOptions): Promise<MinionListener> {
    assertCapableZeromq();
    const listener = new MinionListener(options);
    try {
      await listener.#router.bind(`tcp://${describeAddress(options.address)}`);
    } catch (error) {
      listener.close();
      throw bindError(options.address, 'ret_port', error);
    }
    void listener.#receive();
    return listener;
  }

  close(): void {
    clearInterval(this.#pulses);
    for (const { line } of this.#peers.values()) line.channel.lose('the master is stopping');
    this.#router.close();
  }

  async #receive(): Promise<void> {
    for await (const [envelope, fragment, ...more] of this.#router) {
      if (envelope === undefined || fragment === undefined) continue;
      const known = this.#peers.get(envelope.toString('latin1'));
      // An empty frame is how ZeroMQ reports a disconnect.
      if (fragment.length === 0) {
        known?.line.channel.lose('the connection closed');
        continue;
      }
      const { line, isProved } = known ?? this.#meet(envelope);
      if (more.length > 0) line.channel.refuse('it has more than one frame');
      else if (!isProved && Line.isPulse(fragment)) line.channel.close('the master has given this link up');
      else line.receive(fragment);
    }
  }

  #meet(envelope: Buffer): Peer {
    const routingId = envelope.toString('latin1');
    const send = (fragment: Buffer) => this.#router.send([envelope, fragment]);
    const peer = { routingId, line: new Line({ send, close: () => this.#peers.delete(routingId) }, this.#options.log) };
    this.#peers.set(routingId, peer);
    peer.line.channel.serve(this.#beforeGreeting, peer);
    return peer;
  }
}

/** ZeroMQ reads a filter in its socket's family, so on an IPv6 socket `10.0.0.0/8` would let every IPv4 address in. */
function acceptFilters({ address, allowed }: ListenerOptions): string[] {
  const asMapped = (subnet: string) => `::ffff:${subnet.replace(/\d+$/, (bits) => String(Number(bits) + 96))}`;
  const filters = address.host.includes(':')
    ? allowed.map((subnet) => (subnet.includes(':') ? subnet : asMapped(subnet)))
    : allowed.filter((subnet) => !subnet.includes(':'));
  if (filters.length > 0 || allowed.length === 0) return filters;
  throw new BrineError(`allowed_addresses holds only IPv6 addresses, and the master listens on ${address.host}`);
}
