import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { text } from 'node:stream/consumers';
import { BrineError } from '@brine/core';
import type { Entry, ZipFile } from 'yauzl';
import type { Member, OpenMember } from './member';

const MADE_ON_UNIX = 3;
const LONGEST_LINK = 4096;

export async function* readZip(path: string): AsyncGenerator<OpenMember> {
  const { getFileNameLowLevel, openPromise } = await import('yauzl');
  const zip = await openPromise(path, { decodeStrings: false, autoClose: false });
  try {
    for await (const entry of zip.eachEntry()) {
      if (entry.isEncrypted()) throw new BrineError('it has a password, which Brine does not support');
      const { fileNameRaw, generalPurposeBitFlag, extraFields } = entry;
      // Unix programs write UTF-8 without setting the flag that says so.
      const name = isUtf8(fileNameRaw)
        ? fileNameRaw.toString().replaceAll('\\', '/')
        : getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
      const unixMode = entry.versionMadeBy >> 8 === MADE_ON_UNIX ? entry.externalFileAttributes >>> 16 : 0;
      const kind = kindOf(name, unixMode, entry);
      const contents = contentsOf(zip, entry, name);
      const link = kind === 'symlink' ? await text(contents) : undefined;
      yield { name, kind, link, mode: unixMode & 0o777 || undefined, modified: entry.getLastModDate(), contents };
    }
  } finally {
    zip.close();
  }
}

function kindOf(name: string, unixMode: number, { uncompressedSize }: Entry): Member['kind'] {
  if (name.endsWith('/')) return 'directory';
  if ((unixMode & constants.S_IFMT) !== constants.S_IFLNK) return 'file';
  return uncompressedSize <= LONGEST_LINK ? 'symlink' : 'special';
}

async function* contentsOf(zip: ZipFile, entry: Entry, name: string): AsyncGenerator<Uint8Array> {
  const { crc32 } = await import('node:zlib');
  const chunks: AsyncIterable<Buffer> = await zip.openReadStreamPromise(entry);
  let sum = 0;
  for await (const chunk of chunks) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== entry.crc32) throw new BrineError(`its member ${name} is damaged`);
}
