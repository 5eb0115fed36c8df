import { optional, text, type ValueType } from '@brine/functions';
import { hexDigest } from '@brine/render';

/** The source of a pattern for the name of a type of key. */
export const KEY_TYPE = String.raw`(?:sk-)?(?:ssh|ecdsa|rsa)-[\w@.-]+`;
export const BASE64 = '[A-Za-z0-9+/]+={0,2}';

const SHORT_NAMES = new Map([
  ...['r', 'rsa'].map((short) => [short, 'ssh-rsa'] as const),
  ...['d', 'dsa', 'dss'].map((short) => [short, 'ssh-dss'] as const),
  ...['e', 'ecdsa'].map((short) => [short, 'ecdsa-sha2-nistp256'] as const),
  ['ed25519', 'ssh-ed25519'],
]);

export const keyType: ValueType<string> = {
  label: 'a type of key, such as ssh-ed25519, ed25519, ecdsa or rsa',
  read(value) {
    if (typeof value !== 'string') return undefined;
    return new RegExp(`^${KEY_TYPE}$`).test(value) ? value : SHORT_NAMES.get(value);
  },
};

export const fingerprint_hash_type = optional(text, 'The hash of the fingerprints.', 'sha256');

/** As Salt writes one: pairs of hex digits, with colons. */
export function fingerprintOf(key: string, hashType: string): string {
  return hexDigest(hashType.toLowerCase(), Buffer.from(key, 'base64')).replace(/..(?!$)/g, '$&:');
}

/** Takes Salt's form, and the SHA256: and MD5: forms that ssh-keygen prints. */
export function hasFingerprint(key: string, fingerprint: string, hashType: string): boolean {
  const [, printed] = /^SHA256:(.+)$/.exec(fingerprint) ?? [];
  const hex = printed
    ? Buffer.from(printed, 'base64').toString('hex')
    : fingerprint.replace(/^MD5:|:/g, '').toLowerCase();
  const isMd5 = fingerprint.startsWith('MD5:');
  return fingerprintOf(key, printed ? 'sha256' : isMd5 ? 'md5' : hashType).replaceAll(':', '') === hex;
}
