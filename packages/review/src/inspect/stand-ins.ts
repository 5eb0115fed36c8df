import { createHash } from 'node:crypto';

/** With the digest after it, this is good Base64, which trees often decode. */
const MARK = 'undecrypted/';

/** Decrypts nothing. Each ciphertext gets a value of its own, so that a changed secret still shows as a change. */
export const STAND_IN_KEYRING = {
  decrypt(_cipher: string, ciphertext: string): Promise<Buffer> {
    const digest = createHash('sha256').update(ciphertext.replace(/\s/g, '')).digest('hex');
    return Promise.resolve(Buffer.from(MARK + digest.slice(0, 20)));
  },
};

export function isStandIn(secret: string): boolean {
  return secret.startsWith(MARK);
}

/** Whether a file is decrypted before it is read as data, so that no stand-in can make it readable. */
export function isSealedWhole(text: string): boolean {
  return /^#!.*\b(gpg|nacl)\s*\|/.test(text);
}
