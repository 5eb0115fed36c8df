import { readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { HostContext } from '@brine/functions';
import * as z from 'zod/mini';
import { hashOf } from '../host/hash';
import { fileAt } from '../host/paths';
import { replaceFile } from '../host/replace-file';

/** The number is that of the format. */
const FOLDER = 'brine-archives-1';

/** Something that the minion's cache remembers about an archive. */
export class ArchiveRecord<T> {
  readonly #path: string;

  constructor(
    private readonly schema: z.ZodMiniType<T>,
    key: unknown,
    { cacheDir }: HostContext,
  ) {
    this.#path = join(cacheDir, FOLDER, hashOf(JSON.stringify(key), 'sha256'));
  }

  read(): T | undefined {
    return fileAt(this.#path) && this.schema.parse(JSON.parse(readFileSync(this.#path, 'utf8')));
  }

  async write(value: T): Promise<void> {
    await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
    await replaceFile(this.#path, Buffer.from(JSON.stringify(value)), { mode: 0o600 });
  }
}

/** The paths in an archive, so that a run which changes nothing neither fetches nor reads it. */
export function listingRecord(key: unknown, context: HostContext) {
  const listed = z.object({ path: z.string(), kind: z.enum(['file', 'directory', 'symlink']) });
  return new ArchiveRecord(z.array(listed), ['listing', key], context);
}

/** The digest of the archive that a target was last extracted from. */
export function originRecord(target: string, address: string, context: HostContext) {
  return new ArchiveRecord(z.string(), ['origin', target, address], context);
}
