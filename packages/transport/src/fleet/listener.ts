import { randomBytes } from 'node:crypto';
import { BrineError, describeError, type KeyState, type Logger } from '@brine/core';
import { Router } from 'zeromq';
import { Channel } from '../channel/channel';
import { answer, routes } from '../channel/message';
import type { KeyPair } from '../keys/key-pair';
import { curveText } from '../keys/z85';
import { bindError, describeAddress, type Address } from './address';
import { fromStranger, PROTOCOL_VERSION, type Role } from './messages';
import { isProved } from './proof';
import { assertCapableZeromq, BEAT_MS, MISSED_BEATS, SOCKET_OPTIONS } from './zeromq';

/** A connection whose other end has proved that it holds `publicKey`. Whether that key stands for `id` is open. */
export interface Applicant {
  readonly id: string;
  readonly role: Role;
  readonly publicKey: string;
  readonly channel: Channel;
}

export interface ListenerOptions {
  readonly address: Address;
  readonly keys: KeyPair;
  readonly log: Logger;
  /** Judges the key. Until this serves routes on the channel, the applicant can send nothing. */
  readonly admit: (applicant: Applicant) => Promise<KeyState>;
}

interface Peer {
  /** Chosen by the minion and hidden by CURVE. It is a bearer token for the connection, so it is never logged. */
  readonly routingId: string;
  readonly channel: Channel;
  challenge?: string;
  silentBeats: number;
}

const ZMQ_ROUTER_NOTIFY = 97;
const ZMQ_NOTIFY_DISCONNECT = 2;

class NotifyingRouter extends Router {
  constructor(options: ConstructorParameters<typeof Router>[0]) {
    super(options);
    this.setInt32Option(ZMQ_ROUTER_NOTIFY, ZMQ_NOTIFY_DISCONNECT);
  }
}

/** The master's end of `ret_port`: one ROUTER, a channel for each peer, and the hello that every peer begins with. */
export class MinionListener {
  readonly #router: Router;
  readonly #options: ListenerOptions;
  readonly #peers = new Map<string, Peer>();
  readonly #sweeper = setInterval(() => this.#dropSilentPeers(), BEAT_MS).unref();

  readonly #beforeGreeting = routes<Peer>(
    answer(fromStranger.greet, ({ protocol }, peer) => {
      if (protocol !== PROTOCOL_VERSION) {
        throw new BrineError(
          `the master speaks version ${PROTOCOL_VERSION} of the protocol, and the minion ${protocol}`,
        );
      }
      peer.challenge = randomBytes(16).toString('hex');
      peer.channel.serve(this.#beforeHello, peer);
      return { challenge: peer.challenge };
    }),
  );

  readonly #beforeHello = routes<Peer>(
    answer(fromStranger.hello, ({ id, role, publicKey, proof }, { channel, challenge = '', routingId }) => {
      channel.serve(routes(), null);
      if (!isProved({ challenge, routingId, id, role }, proof, this.#options.keys, publicKey)) {
        throw new BrineError('the proof does not fit the key');
      }
      return this.#options.admit({ id, role, publicKey, channel });
    }),
  );

  private constructor(options: ListenerOptions) {
    this.#options = options;
    this.#router = new NotifyingRouter({
      ...SOCKET_OPTIONS,
      curveServer: true,
      curveSecretKey: curveText(options.keys.secretKey),
      ipv6: options.address.host.includes(':'),
      mandatory: true,
      handover: false,
      backlog: 4096,
    });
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
    clearInterval(this.#sweeper);
    for (const { channel } of this.#peers.values()) channel.lose('the master is stopping');
    this.#router.close();
  }

  async #receive(): Promise<void> {
    for await (const [routingId, frame, ...extraFrames] of this.#router) {
      if (routingId === undefined || frame === undefined) continue;
      const known = this.#peers.get(routingId.toString('latin1'));
      // An empty frame is how ZeroMQ reports a disconnect.
      if (frame.length === 0) {
        known?.channel.lose('the connection closed');
        continue;
      }
      const peer = known ?? this.#meet(routingId);
      peer.silentBeats = 0;
      if (extraFrames.length > 0) peer.channel.refuse('it has more than one frame');
      else peer.channel.receive(frame);
    }
  }

  #meet(envelope: Buffer): Peer {
    const routingId = envelope.toString('latin1');
    const send = (frame: Buffer): void => {
      this.#router.send([envelope, frame]).catch((error: unknown) => channel.lose(describeError(error)));
    };
    const channel: Channel = new Channel({ send, close: () => this.#peers.delete(routingId) }, this.#options.log);
    const peer = { routingId, channel, silentBeats: 0 };
    this.#peers.set(routingId, peer);
    channel.serve(this.#beforeGreeting, peer);
    return peer;
  }

  // Counting sweeps, not time, means that a master that was itself paused does not drop its whole fleet.
  #dropSilentPeers(): void {
    for (const peer of this.#peers.values()) {
      if (++peer.silentBeats > MISSED_BEATS) peer.channel.close('the link went silent');
    }
  }
}
