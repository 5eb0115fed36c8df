import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unescape } from 'node:querystring';
import { BrineError, parseSaltUrl } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { hashFile, hashOf, type Digest } from '../host/hash';
import { configuredBundle, isHttpUrl, sendRequest, UnavailableError, withoutCredentials } from '../host/http';
import { targetAt } from '../host/paths';
import { replaceFile } from '../host/replace-file';

const LONGEST_ENDING = 100;

export interface Download {
  readonly url: string;
  readonly expected?: Digest | undefined;
  readonly verifySsl: boolean;
}

/** The name of the file that an address leads to. */
export function fileNameOf(address: string): string {
  if (isHttpUrl(address)) return unescape(basename(address.replace(/[?#].*/s, '')));
  return basename(parseSaltUrl(address)?.path ?? address);
}

/** It ends as the address does, since some programs go by a file's extension. */
export function downloadName(url: string): string {
  const ending = fileNameOf(withoutCredentials(url)).replace(/[^\w.+~-]/g, '_');
  return `${hashOf(url, 'sha256')}-${ending.slice(-LONGEST_ENDING)}`;
}

export function downloadPath(url: string, { cacheDir }: HostContext): string {
  return join(cacheDir, 'brine-downloads', downloadName(url));
}

/** Brings a URL into the cache, unless it is there with the expected digest. Undefined when the server has no such file. */
export async function download(
  { url, expected, verifySsl }: Download,
  context: HostContext,
): Promise<string | undefined> {
  const path = downloadPath(url, context);
  if (expected && targetAt(path) && (await hashFile(path, expected.type)) === expected.hex) return path;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const response = await sendRequest({
    url,
    verifySsl,
    caBundle: configuredBundle(context.opts),
    signal: context.signal,
  });
  const { statusCode = 0, statusMessage = '' } = response;
  try {
    if (statusCode === 404 || statusCode === 410) return undefined;
    if (statusCode !== 200)
      throw new UnavailableError(`${withoutCredentials(url)} answered ${statusCode} ${statusMessage}`);
    await replaceFile(path, verified(response, url, expected), { mode: 0o600 });
    return path;
  } finally {
    response.destroy();
  }
}

export function checkDigest(address: string, expected: Digest, actual: string): void {
  if (actual === expected.hex) return;
  throw new BrineError(`the ${expected.type} of ${withoutCredentials(address)} is ${actual}, not ${expected.hex}`);
}

async function* verified(body: AsyncIterable<Buffer>, url: string, expected?: Digest): AsyncGenerator<Buffer> {
  const hash = expected && createHash(expected.type);
  try {
    for await (const chunk of body) {
      hash?.update(chunk);
      yield chunk;
    }
  } catch (cause) {
    throw new UnavailableError(`the download of ${withoutCredentials(url)} broke off`, { cause });
  }
  if (expected && hash) checkDigest(url, expected, hash.digest('hex'));
}
