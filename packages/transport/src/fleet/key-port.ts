import { once } from 'node:events';
import net from 'node:net';
import { addAbortSignal } from 'node:stream';
import { BrineError, describeError } from '@brine/core';
import { parseSubnet } from '@brine/target';
import { keyTextSchema } from '../keys/key-pair';
import { bindError, describeAddress, type Address } from './address';

const PREFIX = 'brine-master-key ';
const LINE_BYTES = PREFIX.length + 45;
const PATIENCE_MS = 10_000;

/** Serves `publish_port`, which writes the master's public key to whoever connects, and reads nothing. */
export async function serveMasterKey(
  address: Address,
  publicKey: string,
  allowed: readonly string[],
): Promise<{ close(): void }> {
  const subnets = allowed.flatMap((subnet) => parseSubnet(subnet) ?? []);
  const server = net.createServer({ pauseOnConnect: true }, (socket) => {
    const peer = socket.remoteAddress?.replace(/^::ffff:(?=.*\.)/, '') ?? '';
    if (subnets.length > 0 && !subnets.some((subnet) => subnet.contains(peer))) socket.destroy();
    else socket.on('error', () => socket.destroy()).end(`${PREFIX}${publicKey}\n`, () => socket.destroy());
  });
  try {
    await once(server.listen({ ...address, backlog: 4096 }), 'listening');
  } catch (error) {
    throw bindError(address, 'publish_port', error);
  }
  // Running out of descriptors fails one accept, and must not stop the master.
  return server.on('error', () => undefined);
}

export async function fetchMasterKey(address: Address, signal: AbortSignal): Promise<string> {
  // The `signal` option of `connect` would leave a listener behind at every attempt.
  const socket = addAbortSignal(signal, net.connect({ ...address })).setEncoding('latin1');
  socket.setTimeout(PATIENCE_MS, () => socket.destroy(new Error('it did not answer')));
  let line = '';
  try {
    for await (const text of socket) {
      line += String(text);
      if (line.length >= LINE_BYTES || !PREFIX.startsWith(line.slice(0, PREFIX.length))) break;
    }
  } catch (error) {
    throw new BrineError(`cannot reach the master at ${describeAddress(address)}: ${describeError(error)}`);
  }
  if (line === '') throw new BrineError(`${describeAddress(address)} hung up; is this host in its allowed_addresses?`);
  const key = keyTextSchema.safeParse(line.slice(PREFIX.length).trimEnd()).data;
  if (key !== undefined && line.startsWith(PREFIX)) return key;
  throw new BrineError(`${describeAddress(address)} is not the publish_port of a Brine master; is it Salt's?`);
}
