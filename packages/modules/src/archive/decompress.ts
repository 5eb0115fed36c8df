import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { BrineError, readChunk } from '@brine/core';
import { which } from '../host/query';

/** How each kind of file starts. */
const SIGNATURES = [
  ['zip', /^504b0(304|506)/],
  ['gzip', /^1f8b/],
  ['bzip2', /^425a683.(314159265359|177245385090)/],
  ['xz', /^fd377a585a00/],
  ['zstd', /^(28b52ffd|5.2a4d18)/],
  ['lzip', /^4c5a495001/],
] as const;

export type Packing = (typeof SIGNATURES)[number][0];

/** A name often says nothing, as that of a download from an API, or is wrong. */
export async function packingOf(path: string): Promise<Packing | undefined> {
  const start = Buffer.from(await readChunk(path, 0, 10)).toString('hex');
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** The program that it takes to read such a file, where Node cannot. */
export function programFor(packing: Packing | undefined): string | undefined {
  return packing === 'gzip' || packing === 'zip' ? undefined : packing;
}

export async function decompressed(path: string, signal: AbortSignal): Promise<Readable> {
  const packing = await packingOf(path);
  const program = programFor(packing);
  if (program !== undefined) return Readable.from(throughProgram(program, path, signal), { objectMode: false });
  if (packing !== 'gzip') return createReadStream(path, { signal });
  const { createGunzip } = await import('node:zlib');
  // A failure of either stream ends the last with that error.
  return pipeline(createReadStream(path, { signal }), createGunzip({ chunkSize: 256 * 1024 }), () => undefined);
}

async function* throughProgram(program: string, path: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  const programPath = which(program);
  if (programPath === undefined) throw new BrineError(`the program ${program} is not installed`);
  const file = await open(path);
  const child = spawn(programPath, ['-dc'], { stdio: [file.fd, 'pipe', 'pipe'], env: { LC_ALL: 'C' }, signal });
  const ending = Promise.allSettled([child.stderr ? text(child.stderr) : '', once(child, 'close')]);
  try {
    if (child.stdout) yield* child.stdout;
    const [said] = await ending;
    if (child.exitCode !== 0)
      throw new BrineError((said.status === 'fulfilled' && said.value.trim()) || `${program} failed`);
  } finally {
    child.kill();
    await file.close();
  }
}
