import { randomBytes } from 'node:crypto';
import { BrineError, describeError, unlessAborted, within, type KeyState, type Logger } from '@brine/core';
import { curveKeyPair, Dealer } from 'zeromq';
import type { Channel } from '../channel/channel';
import type { KeyPair } from '../keys/key-pair';
import { curveText } from '../keys/z85';
import { describeAddress, type Address } from './address';
import { Line } from './line';
import { fromStranger, PROTOCOL_VERSION, type Role } from './messages';
import { prove } from './proof';
import { assertCapableZeromq, SOCKET_OPTIONS } from './zeromq';

const HELLO_PATIENCE_MS = 30_000;

/** Why a line was lost when the other end took the connection and dropped it, as CURVE does with a wrong key. */
export const HUNG_UP = 'the connection closed';

export interface DialOptions {
  /** The master's `ret_port`, with the host as an IP address. */
  readonly address: Address;
  readonly masterKey: string;
  readonly id: string;
  readonly role: Role;
  readonly keys: KeyPair;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

export interface Connection {
  readonly channel: Channel;
  readonly keyState: KeyState;
  /** Which of the later messages the master takes. */
  readonly knows: readonly string[];
}

/** Makes one connection to the master and proves the minion's key on it. */
export async function dialMaster(options: DialOptions): Promise<Connection> {
  const routingId = randomBytes(16).toString('hex');
  const line = openLine(routingId, options);
  const { channel } = line;
  try {
    const hello = unlessAborted(options.signal, sayHello(channel, routingId, options));
    const { keyState, pulseMs, knows } = await within(
      HELLO_PATIENCE_MS,
      hello,
      () => new BrineError('it did not answer'),
    );
    const pulses = setInterval(() => line.pulse(), pulseMs).unref();
    void channel.closed.then(() => clearInterval(pulses));
    return { channel, keyState, knows };
  } catch (error) {
    channel.lose(describeError(error));
    throw error;
  }
}

/** Resolves when the holder of `masterKey` answers a greeting. No hello follows, so the master takes it for no minion. */
export async function greetMaster(
  options: Pick<DialOptions, 'address' | 'masterKey' | 'log' | 'signal'>,
): Promise<void> {
  const { channel } = openLine(randomBytes(16).toString('hex'), options);
  try {
    await unlessAborted(options.signal, channel.request(fromStranger.greet, { protocol: PROTOCOL_VERSION }));
  } finally {
    channel.lose('the greeting is over');
  }
}

async function sayHello(channel: Channel, routingId: string, options: DialOptions) {
  const { id, role, keys, masterKey } = options;
  const { challenge, pulseMs, knows = [] } = await channel.request(fromStranger.greet, { protocol: PROTOCOL_VERSION });
  const proof = prove({ challenge, routingId, id, role }, keys, masterKey);
  const keyState = await channel.request(fromStranger.hello, { id, role, publicKey: keys.publicKey, proof });
  return { keyState, pulseMs, knows };
}

/** A line under CURVE to the holder of `masterKey`, who does not yet know who is calling. */
export function openLine(routingId: string, options: Pick<DialOptions, 'address' | 'masterKey' | 'log'>): Line {
  assertCapableZeromq();
  const { address, masterKey, log } = options;
  const { publicKey, secretKey } = curveKeyPair();
  const dealer = new Dealer({
    ...SOCKET_OPTIONS,
    routingId,
    curveServerKey: curveText(masterKey),
    curvePublicKey: publicKey,
    curveSecretKey: secretKey,
    ipv6: address.host.includes(':'),
    // ZeroMQ's own reconnect would deliver queued messages to a restarted master ahead of any hello.
    reconnectInterval: -1,
  });
  const line = new Line({ send: (fragment) => dealer.send(fragment), close: () => dealer.close() }, log);
  const lose = (error: unknown): void => line.channel.lose(describeError(error));
  endOf(dealer.events).then(lose, lose);
  dealer.connect(`tcp://${describeAddress(address)}`);
  receiveAll(dealer, line).catch(lose);
  return line;
}

async function receiveAll(dealer: Dealer, line: Line): Promise<void> {
  for await (const [fragment] of dealer) if (fragment) line.receive(fragment);
}

async function endOf(events: Dealer['events']): Promise<string> {
  for await (const { type } of events) {
    if (type === 'close') return 'the connection was refused';
    if (type === 'disconnect') break;
  }
  return HUNG_UP;
}
