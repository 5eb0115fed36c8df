import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';

const PIECE_BYTES = 1024 * 1024;

/**
 * A file in pieces, each of which is good only until the next is asked for. A stream would make a new buffer for each,
 * and tens of megabytes of those pile up between two collections.
 */
export async function* piecesOf(path: string | Buffer): AsyncGenerator<Uint8Array> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(Math.min((await file.stat()).size || PIECE_BYTES, PIECE_BYTES));
    for (let read = await file.read(buffer); read.bytesRead > 0; read = await file.read(buffer))
      yield buffer.subarray(0, read.bytesRead);
  } finally {
    await file.close();
  }
}

export async function hashLargeFile(path: string | Buffer, algorithm: string): Promise<{ hex: string; size: number }> {
  const hash = createHash(algorithm);
  let size = 0;
  for await (const piece of piecesOf(path)) {
    hash.update(piece);
    size += piece.length;
  }
  return { hex: hash.digest('hex'), size };
}

/** Up to `most` bytes from `offset`, in a buffer of their own. */
export async function readChunk(path: string, offset: number, most: number): Promise<Uint8Array> {
  const file = await open(path);
  try {
    const wanted = Math.min(most, Math.max((await file.stat()).size - offset, 0));
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(wanted), 0, wanted, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}
