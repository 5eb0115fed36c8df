import { randomBytes } from 'node:crypto';
import { BrineError, describeError, unlessAborted, within, type KeyState, type Logger } from '@brine/core';
import { curveKeyPair, Dealer } from 'zeromq';
import { Channel } from '../channel/channel';
import type { KeyPair } from '../keys/key-pair';
import { curveText } from '../keys/z85';
import { describeAddress, type Address } from './address';
import { beat, fromStranger, PROTOCOL_VERSION, type Role } from './messages';
import { prove } from './proof';
import { assertCapableZeromq, BEAT_MS, MISSED_BEATS, SOCKET_OPTIONS } from './zeromq';

const HELLO_PATIENCE_MS = 30_000;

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

/** Makes one connection to the master and proves the minion's key on it. */
export async function dialMaster(options: DialOptions): Promise<{ channel: Channel; keyState: KeyState }> {
  const routingId = randomBytes(16).toString('hex');
  const channel = openChannel(routingId, options);
  try {
    const hello = unlessAborted(options.signal, sayHello(channel, routingId, options));
    const keyState = await within(HELLO_PATIENCE_MS, hello, () => new BrineError('it did not answer'));
    const beats = setInterval(() => channel.notify(beat, null), BEAT_MS).unref();
    void channel.closed.then(() => clearInterval(beats));
    return { channel, keyState };
  } catch (error) {
    channel.lose(describeError(error));
    throw error;
  }
}

async function sayHello(channel: Channel, routingId: string, options: DialOptions): Promise<KeyState> {
  const { id, role, keys, masterKey } = options;
  const { challenge } = await channel.request(fromStranger.greet, { protocol: PROTOCOL_VERSION });
  const proof = prove({ challenge, routingId, id, role }, keys, masterKey);
  return channel.request(fromStranger.hello, { id, role, publicKey: keys.publicKey, proof });
}

/** A channel under CURVE to the holder of `masterKey`, who does not yet know who is calling. */
export function openChannel(routingId: string, options: Pick<DialOptions, 'address' | 'masterKey' | 'log'>): Channel {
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
    heartbeatInterval: BEAT_MS,
    heartbeatTimeout: BEAT_MS * MISSED_BEATS,
  });
  const lose = (error: unknown): void => channel.lose(describeError(error));
  const channel: Channel = new Channel(
    { send: (frame) => void dealer.send(frame).catch(lose), close: () => dealer.close() },
    log,
  );
  endOf(dealer.events).then(lose, lose);
  dealer.connect(`tcp://${describeAddress(address)}`);
  receiveAll(dealer, channel).catch(lose);
  return channel;
}

async function receiveAll(dealer: Dealer, channel: Channel): Promise<void> {
  for await (const [frame] of dealer) if (frame) channel.receive(frame);
}

async function endOf(events: Dealer['events']): Promise<string> {
  for await (const { type } of events) {
    if (type === 'close') return 'the connection was refused';
    if (type === 'disconnect') break;
  }
  return 'the connection closed';
}
