import { join } from 'node:path';
import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { findSource, missingSource } from '../file/source';
import { isHttpUrl, withoutCredentials } from '../host/http';
import { fileAt, namesIn } from '../host/paths';
import { readBounded } from '../host/read';
import type { AptSource } from './apt-sources';
import { formatKeys, hasId, parseKeys, type PublicKey } from './openpgp';
import type { RepoArguments } from './parameters';
import type { Rewrite } from './rewrite';

const TRUSTED_FILE = '/etc/apt/trusted.gpg';
const TRUSTED_FOLDER = '/etc/apt/trusted.gpg.d';

export interface KeyChange {
  readonly rewrites: readonly Rewrite[];
  readonly fingerprints: readonly string[];
}

const NO_CHANGE: KeyChange = { rewrites: [], fingerprints: [] };

export function readKeyId(written: string): string {
  const id = written.replace(/^0x|\s/gi, '').toUpperCase();
  if (!/^[\dA-F]{8,64}$/.test(id)) throw new BrineError(`the keyid '${written}' is not 8 or more hexadecimal digits`);
  return id;
}

/** The keyring that a source names. `signed-by` may also hold fingerprints. */
function ownKeyring({ options }: AptSource): string | undefined {
  return options
    .get('signed-by')
    ?.split(',')
    .find((item) => item.startsWith('/'));
}

function trustedKeyrings(): string[] {
  const names = namesIn(TRUSTED_FOLDER);
  return [TRUSTED_FILE, ...names.filter((name) => /\.(gpg|asc)$/.test(name)).map((name) => join(TRUSTED_FOLDER, name))];
}

/** As for apt, a file that is no keyring holds no keys. */
async function keysIn(path: string): Promise<PublicKey[]> {
  const data = fileAt(path) ? await readBounded(path) : Buffer.alloc(0);
  try {
    return parseKeys(data, path);
  } catch (error) {
    if (error instanceof BrineError) return [];
    throw error;
  }
}

/**
 * What it takes for apt to trust a source's key. A web server is asked only while the source is being changed or its
 * keyring is missing, so that a run with nothing to do needs no network.
 */
export async function keysToAdd(
  source: AptSource,
  args: RepoArguments,
  isChanging: boolean,
  context: HostContext,
): Promise<KeyChange> {
  const { key_url, key_text, keyid, aptkey } = args;
  const given = [key_url, key_text, keyid.length > 0].filter(Boolean).length;
  if (given > 1) throw new BrineError('only one of key_url, key_text and keyid can be given');
  if (given === 0) return NO_CHANGE;
  const own = ownKeyring(source);
  if (!own && !aptkey) throw new BrineError('with aptkey: False, the source needs a signed-by keyring for its key');
  if (key_url && isHttpUrl(key_url) && !isChanging && (!own || fileAt(own))) return NO_CHANGE;

  const known = (await Promise.all((own ? [own] : trustedKeyrings()).map(keysIn))).flat();
  const offered = await offeredKeys(args, known, context);
  const [first] = offered;
  if (!first || offered.every((key) => known.some(({ bytes }) => bytes.equals(key.bytes)))) return NO_CHANGE;
  const fingerprints = offered.map((key) => key.fingerprints[0] ?? '');
  const path = own ?? join(TRUSTED_FOLDER, `brine-${fingerprints[0]?.slice(-16) ?? ''}.gpg`);
  const keepsOthers = aptkey || keyid.length > 0;
  const kept = keepsOthers ? (await keysIn(path)).filter((key) => !fingerprints.some((id) => hasId(key, id))) : [];
  return { rewrites: [{ path, bytes: formatKeys([...offered, ...kept], path) }], fingerprints };
}

async function offeredKeys(args: RepoArguments, known: PublicKey[], context: HostContext): Promise<PublicKey[]> {
  const { key_url, key_text, keyid, keyserver } = args;
  if (key_text) return parseKeys(Buffer.from(key_text), 'key_text');
  if (key_url) {
    if (/^http:/i.test(key_url) && !args.allow_insecure_key)
      throw new BrineError('key_url is not https, and allow_insecure_key is False');
    return fetchKeys(key_url, args, context);
  }
  const keys: PublicKey[] = [];
  for (const id of keyid.map(readKeyId).filter((each) => !known.some((key) => hasId(key, each)))) {
    if (!keyserver) throw new BrineError('keyid needs a keyserver');
    const found = (await fetchKeys(lookUpAddress(keyserver, id), args, context)).filter((key) => hasId(key, id));
    if (found.length !== 1) throw new BrineError(`${keyserver} gave ${found.length} keys with the ID ${id}`);
    keys.push(...found);
  }
  return keys;
}

/** A keyserver speaks HKP, which is HTTP on a port of its own, or HTTPS. */
function lookUpAddress(keyserver: string, id: string): string {
  const [, scheme = 'hkp', host, port] = /^(?:(hkps?|https?):\/\/)?([\w.-]+)(:\d+)?\/?$/.exec(keyserver) ?? [];
  if (host === undefined) throw new BrineError(`'${keyserver}' is not the address of a keyserver`);
  const origin = `${scheme.replace('hkp', 'http')}://${host}${port ?? (scheme === 'hkp' ? ':11371' : '')}`;
  return `${origin}/pks/lookup?op=get&options=mr&search=0x${id}`;
}

async function fetchKeys(address: string, args: RepoArguments, context: HostContext): Promise<PublicKey[]> {
  const saltenv = args.saltenv ?? context.saltenv;
  const source = await findSource([{ address }], { saltenv, skip_verify: true, verify_ssl: true }, context);
  if (!source) throw missingSource([{ address }], saltenv);
  return parseKeys(await readBounded(await source.fetch()), withoutCredentials(address));
}

/** What it takes for apt no longer to trust these keys for every source. */
export async function keysToRemove(ids: readonly string[]): Promise<Rewrite[]> {
  const rewrites: Rewrite[] = [];
  for (const path of ids.length > 0 ? trustedKeyrings() : []) {
    const keys = await keysIn(path);
    const kept = keys.filter((key) => !ids.some((id) => hasId(key, id)));
    if (kept.length < keys.length) rewrites.push({ path, bytes: kept.length > 0 ? formatKeys(kept, path) : undefined });
  }
  return rewrites;
}
