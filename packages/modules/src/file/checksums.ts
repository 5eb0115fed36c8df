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
  const [, named, hex = ''] = /^(?:(\w+) *[=:] *)?([0-9a-f]+)$/.exec(written.trim().toLowerCase()) ?? [];
  const type = TYPE_BY_LENGTH[hex.length];
  return type && (named ?? type) === type ? { type, hex } : undefined;
}

/**
 * The digest that a file such as SHA256SUMS lists for the first of `names` that it mentions. A digest on a line of its
 * own, or the only one in the file, stands for any name.
 */
export function findDigest(listing: string, names: readonly string[]): Digest | undefined {
  const entries = listing.split('\n').flatMap((line) => entryOf(line.trim()) ?? []);
  for (const name of names.filter((each) => each !== '')) {
    const entry =
      entries.find((each) => each.names.includes(name)) ??
      entries.find((each) => each.names.some((listed) => basename(listed) === name));
    if (entry) return entry.digest;
  }
  return (entries.length === 1 ? entries[0] : entries.find((each) => each.names.length === 0))?.digest;
}

/** The digest on a line, with all that may be the name that it is for. */
function entryOf(line: string): { digest: Digest; names: string[] } | undefined {
  // The forms of sha256sum and of BSD, in which a name may hold anything.
  const [, plainDigest, plainName] = /^(\S+)\s+\*?(.+)$/.exec(line) ?? [];
  const [, taggedName, taggedDigest] = /^[\w-]+ ?\((.+)\) ?= ?(\w+)$/.exec(line) ?? [];
  const [exact, name] = [parseDigest(taggedDigest ?? plainDigest ?? ''), taggedName ?? plainName];
  if (exact && name !== undefined) return { digest: exact, names: [name, name.replace(/^\d+\s+/, '')] };
  const words = line.split(/[\s"',]+/).map((word) => word.replace(/:$/, ''));
  const digest = words.map(parseDigest).find((found) => found !== undefined);
  return digest && { digest, names: words.filter((word) => word !== '' && !parseDigest(word)) };
}
