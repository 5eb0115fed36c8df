import { basename } from 'node:path';
import type { Digest, HashType } from '../host/hash';

const TYPE_BY_LENGTH: Readonly<Record<number, HashType>> = {
  32: 'md5',
  40: 'sha1',
  56: 'sha224',
  64: 'sha256',
  96: 'sha384',
  128: 'sha512',
};

/** Reads `sha256=HEX`, or bare digits, whose number tells the type. */
export function parseDigest(written: string): Digest | undefined {
  const [, named, hex = ''] = /^(?:(\w+)[=:])?([0-9a-f]+)$/.exec(written.trim().toLowerCase()) ?? [];
  const type = TYPE_BY_LENGTH[hex.length];
  return type && (named ?? type) === type ? { type, hex } : undefined;
}

/**
 * The digest that a file such as SHA256SUMS lists for the first of `names` that it mentions. A digest on a line of its
 * own, or the only one in the file, stands for any name.
 */
export function findDigest(listing: string, names: readonly string[]): Digest | undefined {
  const entries = listing.split('\n').flatMap((line) => {
    const words = line.split(/[\s()*]+/).filter((word) => word !== '');
    const digest = words.map(parseDigest).find((found) => found !== undefined);
    return digest ? [{ digest, words }] : [];
  });
  for (const name of names) {
    const entry =
      entries.find(({ words }) => words.includes(name)) ??
      entries.find(({ words }) => words.some((word) => basename(word) === name));
    if (entry) return entry.digest;
  }
  return (entries.length === 1 ? entries[0] : entries.find(({ words }) => words.length === 1))?.digest;
}
