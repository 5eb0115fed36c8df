import { readFileSync, statSync, type Stats } from 'node:fs';
import { hashFile, SMALL_FILE } from '../host/hash';
import type { StoredData } from '../host/replace-file';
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

/** The `diff` that putting `data` at `path` reports. With no path, that is all of it. */
export function diffAgainst(path: string | undefined, data: StoredData): string {
  const before = path === undefined ? new Uint8Array() : readIfSmall(path);
  const after = 'copyOf' in data ? readIfSmall(data.copyOf) : data;
  return before && after && after.length <= SMALL_FILE ? describeDifference(before, after) : 'Replace large file';
}

function readIfSmall(path: string): Uint8Array | undefined {
  return statSync(path).size <= SMALL_FILE ? readFileSync(path) : undefined;
}
