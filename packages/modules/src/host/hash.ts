import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { hashLargeFile } from '@brine/core';

/** Up to this size a file is read whole and at once, which is many times cheaper than streaming it. */
export const SMALL_FILE = 1024 * 1024;

export const HASH_TYPES = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;

export type HashType = (typeof HASH_TYPES)[number];

export interface Digest {
  readonly type: HashType;
  readonly hex: string;
}

export function hashOf(data: Uint8Array | string, type: HashType): string {
  return hash(type, data);
}

export async function hashFile(path: string | Buffer, type: HashType, size = statSync(path).size): Promise<string> {
  return size <= SMALL_FILE ? hashOf(readFileSync(path), type) : (await hashLargeFile(path, type)).hex;
}
