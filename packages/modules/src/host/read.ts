import { createReadStream } from 'node:fs';
import { BrineError, errorCode } from '@brine/core';

const MEBIBYTES_IN_MEMORY = 64;

/** All of a stream, within a limit. `what` names it in the refusal. */
export async function readAll(stream: AsyncIterable<Buffer>, what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    if (length > MEBIBYTES_IN_MEMORY * 1024 * 1024)
      throw new BrineError(`${what} is over ${MEBIBYTES_IN_MEMORY} MiB, which is too large to read whole`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A file, or the bytes from `start` to `end` inclusive. It is streamed, since a device's size says nothing. */
export async function readBounded(path: string, range?: { start: number; end: number }): Promise<Buffer> {
  try {
    return await readAll(createReadStream(path, range), path);
  } catch (cause) {
    const code = errorCode(cause);
    if (code === undefined) throw cause;
    throw new BrineError(code === 'ENOENT' ? `File not found: ${path}` : `${path} cannot be read (${code})`, { cause });
  }
}
