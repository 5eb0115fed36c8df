import { BrineError } from '@brine/core';

const KINDS = ['request', 'notice', 'reply', 'fault', 'goodbye'] as const;
const FIXED_BYTES = 6;

/** The most that a frame adds to its body. */
export const MAX_HEADER_BYTES = FIXED_BYTES + 255;

/**
 * One message on any wire: its kind (1 byte), the number that ties a reply to its request (4), the length of its name
 * (1), the name, and the body. The name stands outside the body so that a size is refused before anything is decoded.
 */
export interface Frame {
  readonly kind: (typeof KINDS)[number];
  readonly serial: number;
  readonly name: string;
  /** Msgpack, except in a fault or a goodbye, where it is the reason as UTF-8. */
  readonly body: Buffer;
}

export function packFrame({ kind, serial, name, body }: Frame): Buffer {
  const bytes = Buffer.allocUnsafe(FIXED_BYTES + name.length + body.length);
  bytes.writeUInt8(KINDS.indexOf(kind), 0);
  bytes.writeUInt32BE(serial, 1);
  bytes.writeUInt8(name.length, 5);
  bytes.write(name, FIXED_BYTES, 'latin1');
  body.copy(bytes, FIXED_BYTES + name.length);
  return bytes;
}

export function unpackFrame(bytes: Buffer): Frame {
  const kind = KINDS[bytes[0] ?? -1];
  const bodyStart = FIXED_BYTES + (bytes[5] ?? 0);
  if (kind === undefined || bytes.length < bodyStart) throw new BrineError('it has no valid header');
  const name = bytes.toString('latin1', FIXED_BYTES, bodyStart);
  return { kind, serial: bytes.readUInt32BE(1), name, body: bytes.subarray(bodyStart) };
}
