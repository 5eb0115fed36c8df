import { createHmac, randomBytes } from 'node:crypto';
import { dict, type Dict } from '@brine/core';
import { query } from '../host/query';
import { BASE64, fingerprintOf, KEY_TYPE } from './keys';

export const USUAL_PORT = 22;

/** A line of known_hosts that has no marker such as `@revoked`. */
export interface HostKey {
  /** Names with commas between them, or one hashed name. */
  readonly hostname: string;
  readonly enc: string;
  readonly key: string;
}

export interface Server {
  readonly hostname: string;
  readonly port: number;
}

const LINE = new RegExp(String.raw`^\s*([^#@\s]\S*)\s+(${KEY_TYPE})\s+(${BASE64})(?:\s|$)`);

export function parseHostLine(line: string): HostKey | undefined {
  const [, hostname, enc, key] = LINE.exec(line) ?? [];
  return hostname && enc && key ? { hostname, enc, key } : undefined;
}

/** The name by which ssh looks a server up. */
export function knownName({ hostname, port }: Server): string {
  return (port === USUAL_PORT ? hostname : `[${hostname}]:${port}`).toLowerCase();
}

export function hashName(name: string, salt = randomBytes(20)): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

/** The key on a line that names a server. A wildcard does not count, since that line is other servers' too. */
export function keyOnLine(line: string, name: string): HostKey | undefined {
  const entry = parseHostLine(line);
  if (!entry) return undefined;
  const [, salt] = /^\|1\|([^|]+)\|/.exec(entry.hostname) ?? [];
  if (salt) return hashName(name, Buffer.from(salt, 'base64')) === entry.hostname ? entry : undefined;
  return entry.hostname.toLowerCase().split(',').includes(name) ? entry : undefined;
}

export function keysOf(server: Server, lines: readonly string[]): HostKey[] {
  const name = knownName(server);
  return lines.flatMap((line) => keyOnLine(line, name) ?? []);
}

/** The keys that a server offers. They come in the order of its answers, so they are sorted. */
export async function scan(server: Server, enc: string | undefined, seconds: number): Promise<HostKey[]> {
  const options = ['-p', String(server.port), '-T', String(seconds), ...(enc ? ['-t', enc] : [])];
  const { stdout } = await query('ssh-keyscan', [...options, '--', server.hostname]);
  return stdout
    .split('\n')
    .sort()
    .flatMap((line) => parseHostLine(line) ?? []);
}

/** As Salt's functions give them, which is None for none. */
export function describeKeys(keys: readonly HostKey[], hashType: string): Dict[] | null {
  if (keys.length === 0) return null;
  return keys.map(({ hostname, key, enc }) => dict({ hostname, key, enc, fingerprint: fingerprintOf(key, hashType) }));
}
