import { isUtf8 } from 'node:buffer';
import { createHash, createHmac } from 'node:crypto';
import { BrineError, didYouMean } from '@brine/core';

export type TextOrBytes = string | Uint8Array;

/** Python's names for the hashes, each with OpenSSL's. */
const HASHES = new Map([
  ['md5', 'md5'],
  ['sha1', 'sha1'],
  ['sha224', 'sha224'],
  ['sha256', 'sha256'],
  ['sha384', 'sha384'],
  ['sha512', 'sha512'],
  ['sha3_224', 'sha3-224'],
  ['sha3_256', 'sha3-256'],
  ['sha3_384', 'sha3-384'],
  ['sha3_512', 'sha3-512'],
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);

/** The hash of bytes, or of text as UTF-8, in hex. `hashType` is a name such as `sha256`. */
export function hexDigest(hashType: string, data: TextOrBytes): string {
  const algorithm = HASHES.get(hashType);
  if (algorithm === undefined) {
    throw new BrineError(`there is no hash type '${hashType}'${didYouMean(hashType, HASHES.keys())}`);
  }
  return createHash(algorithm).update(data).digest('hex');
}

export function hmacSha256(data: TextOrBytes, secret: TextOrBytes, encoding: 'hex' | 'base64'): string {
  return createHmac('sha256', secret).update(data).digest(encoding);
}

export function encodeBase64(data: TextOrBytes): string {
  return Buffer.from(data).toString('base64');
}

/** Gives text where the result is UTF-8, and bytes otherwise. Line breaks and other stray characters are skipped. */
export function decodeBase64(encoded: TextOrBytes): TextOrBytes {
  const digits = Buffer.from(encoded)
    .toString('latin1')
    .replace(/[^A-Za-z0-9+/=]/g, '');
  const firstPad = digits.indexOf('=');
  const length = firstPad < 0 ? digits.length : firstPad;
  if (length % 4 === 1 || digits.length < Math.ceil(length / 4) * 4) {
    throw new BrineError('the base64 text is cut short, or lacks its padding');
  }
  const bytes = Buffer.from(digits, 'base64');
  return isUtf8(bytes) ? bytes.toString() : new Uint8Array(bytes);
}
