import { hkdfSync, randomBytes } from 'node:crypto';
import nacl from 'tweetnacl';
import { KEY_BYTES, keyBytes, type KeyPair } from './key-pair';

/** Encrypts and authenticates `plain` under a fresh nonce, which leads the result. */
export function seal(plain: Uint8Array, key: Uint8Array): Buffer {
  const nonce = randomBytes(nacl.secretbox.nonceLength);
  return Buffer.concat([nonce, nacl.secretbox(plain, nonce, key)]);
}

/** Undefined when `sealed` was altered, or sealed with another key. */
export function unseal(sealed: Uint8Array, key: Uint8Array): Uint8Array | undefined {
  const { nonceLength } = nacl.secretbox;
  if (sealed.length < nonceLength) return undefined;
  return nacl.secretbox.open(sealed.subarray(nonceLength), sealed.subarray(0, nonceLength), key) ?? undefined;
}

/** A key for sealing what the owner of `keys` stores. Each purpose has its own. */
export function storageKey(keys: KeyPair, purpose: string): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', keyBytes(keys.secretKey), '', `brine storage: ${purpose}`, KEY_BYTES));
}
