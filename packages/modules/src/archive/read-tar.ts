import type { Header } from 'tar-stream';
import { decompressed } from './decompress';
import type { Member, OpenMember } from './member';

const KINDS: Partial<Record<Header['type'], Member['kind']>> = {
  file: 'file',
  'contiguous-file': 'file',
  directory: 'directory',
  symlink: 'symlink',
  link: 'hardlink',
};

/** Automake still packs in the format of Unix V7, whose headers have no signature. */
const PARSING = { highWaterMark: 256 * 1024, allowUnknownFormat: true };

export async function* readTar(path: string, signal: AbortSignal): AsyncGenerator<OpenMember> {
  const { extract } = await import('tar-stream');
  const parser = extract(PARSING);
  const input = await decompressed(path, signal);
  input.on('error', (error) => parser.destroy(error));
  input.on('data', (chunk) => parser.write(chunk) || input.pause()).on('end', () => parser.end(null));
  parser.on('drain', () => input.resume());
  try {
    for await (const entry of parser) {
      const { name, linkname, mode, mtime, uid, gid, uname, gname } = entry.header;
      const owner = { uid, gid, user: uname, group: gname };
      const kind = isSparse(entry.header) ? 'special' : (KINDS[entry.header.type] ?? 'special');
      yield { name, kind, link: linkname, mode: mode & 0o7777, modified: mtime, owner, contents: bytesOf(entry) };
      entry.resume();
    }
  } finally {
    input.destroy();
  }
}

/** Such a member holds a map of its holes, and not the file's bytes. */
function isSparse({ pax }: Header): boolean {
  return Object.keys(pax ?? {}).some((key) => key.startsWith('GNU.sparse.'));
}

async function* bytesOf(entry: AsyncIterable<unknown>): AsyncGenerator<Uint8Array> {
  for await (const chunk of entry) if (Buffer.isBuffer(chunk)) yield chunk;
}
