import { createHash } from 'node:crypto';
import { BrineError } from '@brine/core';

/** One public key, with its user IDs, subkeys and signatures. See RFC 9580. */
export interface PublicKey {
  /** Its own and then its subkeys', in upper case. */
  readonly fingerprints: readonly string[];
  readonly bytes: Buffer;
}

const PUBLIC_KEY = 6;
const PUBLIC_SUBKEY = 14;
/** What gpg notes in a keyring for its own use. */
const TRUST = 12;

const ARMOUR = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;

/** The keys in a keyring, binary or armoured. `what` names it in the refusal. */
export function parseKeys(data: Buffer, what: string): PublicKey[] {
  const keys: { fingerprints: string[]; packets: Buffer[] }[] = [];
  const bytes = withoutArmour(data);
  const refusal = `${what} does not hold OpenPGP public keys`;
  if (bytes.length === 0) throw new BrineError(refusal);
  for (let at = 0; at < bytes.length;) {
    const packet = packetAt(bytes, at);
    if (packet?.tag === PUBLIC_KEY) keys.push({ fingerprints: [], packets: [] });
    const key = keys.at(-1);
    if (!packet || !key) throw new BrineError(refusal);
    if (packet.tag === PUBLIC_KEY || packet.tag === PUBLIC_SUBKEY) key.fingerprints.push(fingerprintOf(packet.body));
    if (packet.tag !== TRUST) key.packets.push(bytes.subarray(at, packet.end));
    at = packet.end;
  }
  return keys.map(({ fingerprints, packets }) => ({ fingerprints, bytes: Buffer.concat(packets) }));
}

/** A keyring as apt wants it under this name: armoured if that ends in `.asc`, and otherwise binary. */
export function formatKeys(keys: readonly PublicKey[], path: string): Buffer {
  const bytes = Buffer.concat(keys.map((key) => key.bytes));
  if (!path.endsWith('.asc') || keys.length === 0) return bytes;
  const body = bytes.toString('base64').replace(/.{1,64}/g, '$&\n');
  const checksum = checksumOf(bytes).toString('base64');
  return Buffer.from(
    `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${body}=${checksum}\n-----END PGP PUBLIC KEY BLOCK-----\n`,
  );
}

/** Whether a key or a subkey of it has this fingerprint, or this ID, which is the end of one. */
export function hasId({ fingerprints }: PublicKey, id: string): boolean {
  return fingerprints.some((fingerprint) => fingerprint.endsWith(id));
}

/** The first byte of a packet has its top bit set. So has a byte order mark, which is no packet of a key. */
function withoutArmour(data: Buffer): Buffer {
  const [first = 0] = data;
  if (first >= 0x80 && first !== 0xef) return data;
  const blocks = [...data.toString().matchAll(ARMOUR)].map(([, block = '']) => {
    const lines = block.split('\n').map((line) => line.trim());
    return Buffer.from(lines.filter((line) => !/^=.{4}$|:/.test(line)).join(''), 'base64');
  });
  return Buffer.concat(blocks);
}

function packetAt(bytes: Buffer, at: number): { tag: number; body: Buffer; end: number } | undefined {
  const header = Buffer.concat([bytes.subarray(at, at + 6)], 6);
  const first = header.readUInt8(0);
  const isModern = (first & 0x40) !== 0;
  const [size, length] = isModern ? modernLength(header) : legacyLength(header);
  const end = at + size + length;
  if (first < 0x80 || end > bytes.length) return undefined;
  return { tag: isModern ? first & 0x3f : (first >> 2) & 0x0f, body: bytes.subarray(at + size, end), end };
}

/** The size of a header and of its body. A body of no stated length is not allowed in a key. */
function modernLength(header: Buffer): [number, number] {
  const first = header.readUInt8(1);
  if (first < 192) return [2, first];
  if (first < 224) return [3, header.readUInt16BE(1) - (192 << 8) + 192];
  return [6, first === 255 ? header.readUInt32BE(2) : Infinity];
}

function legacyLength(header: Buffer): [number, number] {
  const digits = 1 << (header.readUInt8(0) & 3);
  return [1 + digits, digits > 4 ? Infinity : header.readUIntBE(1, digits)];
}

function fingerprintOf(body: Buffer): string {
  const [version = 0] = body;
  const prefix = Buffer.alloc(version > 4 ? 5 : 3, 0x99 + Math.max(version - 4, 0));
  prefix.writeUIntBE(version > 4 ? body.length : body.length & 0xffff, 1, prefix.length - 1);
  const hash = createHash(version > 4 ? 'sha256' : 'sha1');
  return hash.update(prefix).update(body).digest('hex').toUpperCase();
}

/** CRC-24. The standard has dropped it, but gpg can misread armour that has none. */
function checksumOf(bytes: Buffer): Buffer {
  let crc = 0xb704ce;
  for (const byte of bytes) {
    crc ^= byte << 16;
    for (let bit = 0; bit < 8; bit++) crc = crc & 0x800000 ? (crc << 1) ^ 0x1864cfb : crc << 1;
  }
  return Buffer.of(crc >> 16, crc >> 8, crc);
}
