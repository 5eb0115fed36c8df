import { createHash, createPrivateKey, createPublicKey, diffieHellman, randomBytes, type KeyObject } from 'node:crypto';
import { BrineError } from '@brine/core';
import { lowlevel } from 'tweetnacl/nacl-fast.js';
import * as z from 'zod/mini';

export const KEY_BYTES = 32;

/** An X25519 key in base64, which is how keys are stored, compared and shown. */
export const keyTextSchema = z.string().check(z.regex(/^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/));

// What PKCS #8 puts before the 32 bytes of an X25519 secret key.
const PKCS8_PREFIX = Buffer.from('302e020100300506032b656e04220420', 'hex');
const BOX_SIGMA = Buffer.from('expand 32-byte k');

/** A daemon's long-term key. */
export class KeyPair {
  readonly publicKey: string;
  readonly #secret: KeyObject;

  constructor(readonly secretKey: string = randomBytes(KEY_BYTES).toString('base64')) {
    const der = Buffer.concat([PKCS8_PREFIX, keyBytes(secretKey)]);
    this.#secret = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
    const spki = createPublicKey(this.#secret).export({ format: 'der', type: 'spki' });
    this.publicKey = spki.subarray(-KEY_BYTES).toString('base64');
  }

  /** What `nacl.box.before` gives, in a sixteenth of the time, and refusing keys whose secret anyone can compute. */
  sharedKey(peerKey: string): Uint8Array {
    const x = keyBytes(peerKey).toString('base64url');
    let point: Buffer;
    try {
      const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'X25519', x }, format: 'jwk' });
      point = diffieHellman({ privateKey: this.#secret, publicKey });
    } catch (error) {
      throw new BrineError('the key is not a usable X25519 key', { cause: error });
    }
    const key = new Uint8Array(KEY_BYTES);
    lowlevel.crypto_core_hsalsa20(key, new Uint8Array(16), point, BOX_SIGMA);
    return key;
  }
}

export function keyBytes(key: string): Buffer {
  return Buffer.from(key, 'base64');
}

/** The SHA-256 of a public key, as pairs of hex digits between colons. */
export function fingerprint(publicKey: string): string {
  return createHash('sha256')
    .update(keyBytes(publicKey))
    .digest('hex')
    .replace(/..(?!$)/g, '$&:');
}
