import { readFileSync, rmSync, statSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import { BrineError, describeError, isDict, parseSaltUrl } from '@brine/core';
import { decodeText } from '@brine/formats';
import { flag, optional, text } from '@brine/functions';
import type { ValueType } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { hashFile, SMALL_FILE, type Digest } from '../host/hash';
import { isHttpUrl, UnavailableError, withoutCredentials } from '../host/http';
import { targetAt } from '../host/paths';
import { readBounded } from '../host/read';
import { modeOf } from '../host/replace-file';
import { findDigest, parseDigest } from './checksums';
import { checkDigest, download, downloadPath, fileNameOf } from './download';

/** A file that is known to be had, with what can be told without fetching it. */
export interface Source {
  readonly address: string;
  /** The path within the roots, or for any other source its address. It names the file in messages. */
  readonly path: string;
  readonly saltenv: string;
  readonly digest: Digest;
  readonly size?: number;
  readonly mode?: number;
  /** Gives a path on this host from which to read the contents. */
  fetch(): Promise<string>;
  /** Removes what was downloaded for it. */
  discard?(): void;
}

export interface Candidate {
  readonly address: string;
  readonly hash?: string | undefined;
}

export const candidate: ValueType<Candidate> = {
  label: 'an address, or a mapping from one address to its hash',
  read(value) {
    if (typeof value === 'string') return { address: value };
    const [address, hash] = (isDict(value) && value.size === 1 ? [...value][0] : undefined) ?? [];
    return typeof address === 'string' && typeof hash === 'string' ? { address, hash } : undefined;
  },
};

export const verificationParameters = {
  source_hash: optional(text, 'The digest of the source, or the address of a file that lists it.'),
  source_hash_name: optional(text, 'The name under which that file lists the source.'),
  skip_verify: optional(flag, 'Whether to use an http(s) source without checking its digest.', false),
  verify_ssl: optional(flag, "Whether to check an https server's certificate.", true),
};

export const SIGNATURE_ARGUMENTS = [
  'signature',
  'source_hash_sig',
  'signed_by_any',
  'signed_by_all',
  'keyring',
  'gnupghome',
  'sig_backend',
];

export interface SourceOptions {
  readonly saltenv: string;
  readonly source_hash?: string | undefined;
  readonly source_hash_name?: string | undefined;
  /** The file that the source is for, by whose name a list of checksums may know it. */
  readonly name?: string;
  readonly skip_verify: boolean;
  readonly verify_ssl: boolean;
  /** Whether `source_hash` holds for a file of the roots too. */
  readonly verifiesRoots?: boolean;
}

/** The first of `candidates` that exists. */
export async function findSource(
  candidates: readonly Candidate[],
  options: SourceOptions,
  context: AnyContext,
): Promise<Source | undefined> {
  for (const [index, { address, hash = options.source_hash }] of candidates.entries()) {
    const saltUrl = parseSaltUrl(address);
    const own = { ...options, source_hash: hash };
    let source: Source | undefined;
    if (saltUrl) source = await fromRoots(address, saltUrl, own, context);
    else if (isHttpUrl(address)) source = await fromWeb(address, index === candidates.length - 1, own, context);
    else source = await fromDisk(address, own, context);
    if (source) return source;
  }
  return undefined;
}

export function missingSource(candidates: readonly Candidate[], saltenv: string): BrineError {
  const addresses = candidates.map(({ address }) => withoutCredentials(address)).join(', ');
  const isInOwnEnvironment = addresses.includes('salt://') && !addresses.includes('?saltenv=');
  const where = isInOwnEnvironment ? ` in the environment '${saltenv}'` : '';
  if (candidates.length === 1) return new BrineError(`Source file ${addresses} not found${where}`);
  return new BrineError(`None of these sources was found${where}: ${addresses}`);
}

/** The path that an address names, if it is one on this host. */
export function localSourcePath(address: string): string | undefined {
  const path = address.replace(/^file:\/\//, '');
  return isAbsolute(path) ? resolve(path) : undefined;
}

export async function readSourceText(source: Source): Promise<string> {
  const path = await source.fetch();
  return decodeText(statSync(path).size <= SMALL_FILE ? readFileSync(path) : await readBounded(path), source.path);
}

async function fromRoots(
  address: string,
  url: { path: string; saltenv: string | undefined },
  options: SourceOptions,
  context: AnyContext,
): Promise<Source | undefined> {
  const { files } = context;
  const { path, saltenv = options.saltenv } = url;
  const entry = await files.find(saltenv, path);
  if (!entry) return undefined;
  const fetch = async (): Promise<string> => (await files.localPath(saltenv, path)) ?? gone(address, saltenv);
  const expected = options.verifiesRoots ? await expectedDigest(address, options, context) : undefined;
  if (expected)
    checkDigest(
      address,
      expected,
      expected.type === 'sha256' ? entry.hash : await hashFile(await fetch(), expected.type),
    );
  return {
    address,
    path,
    saltenv,
    digest: { type: 'sha256', hex: entry.hash },
    size: entry.size,
    mode: entry.mode,
    fetch,
  };
}

async function fromDisk(address: string, options: SourceOptions, context: AnyContext): Promise<Source | undefined> {
  const path = localSourcePath(address);
  if (path === undefined) {
    const forms = 'a source is an absolute path, or starts with salt://, file://, http:// or https://';
    throw new BrineError(`'${withoutCredentials(address)}' cannot be fetched: ${forms}`);
  }
  const stats = targetAt(path);
  if (!stats || context.foresight?.isRemoved(path)) return undefined;
  context.foresight?.relyOn(path);
  if (!stats.isFile()) throw new BrineError(`the source ${path} is not a regular file`);
  const expected = await expectedDigest(address, options, context);
  const type = expected?.type ?? 'sha256';
  const digest = { type, hex: await hashFile(path, type, stats.size) };
  if (expected) checkDigest(address, expected, digest.hex);
  return { address, path, saltenv: options.saltenv, digest, mode: modeOf(stats), fetch: () => Promise.resolve(path) };
}

async function fromWeb(
  url: string,
  isLastResort: boolean,
  options: SourceOptions,
  context: AnyContext,
): Promise<Source | undefined> {
  const { saltenv, skip_verify, verify_ssl: verifySsl } = options;
  const path = withoutCredentials(url);
  const expected = await expectedDigest(url, options, context);
  if (!expected && !skip_verify) throw new BrineError(`${path} needs a source_hash, or skip_verify: True`);
  const get = (): Promise<string | undefined> => download({ url, expected, verifySsl }, context);
  const known = { address: url, path, saltenv, discard: () => rmSync(downloadPath(url, context), { force: true }) };
  // With a digest to compare, a file that is already right costs no request.
  if (expected && isLastResort)
    return { ...known, digest: expected, fetch: async () => (await get()) ?? gone(url, saltenv) };
  const cached = await get().catch((error: unknown) => {
    if (isLastResort || context.signal.aborted || !(error instanceof UnavailableError)) throw error;
    context.log.warn(`${describeError(error)}, so the next source is tried`);
    return undefined;
  });
  if (cached === undefined) return undefined;
  const digest = expected ?? { type: 'sha256', hex: await hashFile(cached, 'sha256') };
  return { ...known, digest, fetch: () => Promise.resolve(cached) };
}

/** What `source_hash` says: it is a digest, or the address of a file that lists one. */
async function expectedDigest(
  address: string,
  options: SourceOptions,
  context: AnyContext,
): Promise<Digest | undefined> {
  const { source_hash: written, source_hash_name, name = '', saltenv, verify_ssl } = options;
  if (!written || options.skip_verify) return undefined;
  const given = parseDigest(written);
  if (given) return given;
  if (!/^(\/|\w+:\/\/)/.test(written))
    throw new BrineError(
      `the source_hash '${withoutCredentials(written)}' is neither a digest, such as sha256=HEX, nor an address`,
    );
  const list = await findSource([{ address: written }], { saltenv, verify_ssl, skip_verify: true }, context);
  if (!list) return gone(written, saltenv);
  const sourceName = fileNameOf(address);
  const listed = findDigest(await readSourceText(list), [source_hash_name ?? '', sourceName, basename(name)]);
  if (!listed) throw new BrineError(`${list.path} lists no digest for ${source_hash_name ?? sourceName}`);
  return listed;
}

function gone(address: string, saltenv: string): never {
  throw missingSource([{ address }], saltenv);
}
