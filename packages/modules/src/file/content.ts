import { readFileSync, statSync, type Stats } from 'node:fs';
import type { StoredData } from '@brine/functions';
import { hashFile, SMALL_FILE } from '../host/hash';
import { describeDifference } from './diff';
import type { Source } from './source';

/** What a file is to hold: bytes at hand, or a source that may be of any size and is fetched only if needed. */
export type Content = Uint8Array | Source;

export async function holdsContent(path: string, { size }: Stats, content: Content): Promise<boolean> {
  if (!('digest' in content)) return size === content.length && readFileSync(path).equals(content);
  if (content.size !== undefined && content.size !== size) return false;
  return (await hashFile(path, content.digest.type, size)) === content.digest.hex;
}

export async function dataOf(content: Content): Promise<StoredData> {
  return 'digest' in content ? { copyOf: await content.fetch() } : content;
}

/** The `diff` that going from one to the other reports. */
export function diffBetween(old: StoredData, data: StoredData): string {
  const [before, after] = [bytesIfSmall(old), bytesIfSmall(data)];
  return before && after ? describeDifference(before, after) : 'Replace large file';
}

function bytesIfSmall(data: StoredData): Uint8Array | undefined {
  if (!('copyOf' in data)) return data.length <= SMALL_FILE ? data : undefined;
  return statSync(data.copyOf).size <= SMALL_FILE ? readFileSync(data.copyOf) : undefined;
}
