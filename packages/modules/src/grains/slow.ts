import { spawnSync } from 'node:child_process';
import { isIPv4, isIPv6 } from 'node:net';
import { compareText, dict, errorCode, type Dict } from '@brine/core';
import { which } from '../host/query';
import { rowsOf } from '../host/rows';
import { compareAddresses, listInterfaces } from './network';

/** Long enough for the resolver to give up on a first name server, and hear from a second. */
const PATIENCE_MS = 12_000;

export const NAME_GRAINS = ['fqdn', 'domain', 'fqdn_ip4', 'fqdn_ip6'] as const;

/** A grain that is found by asking DNS or a program, so only once something reads it. */
export type SlowGrain = (typeof NAME_GRAINS)[number] | 'fqdns' | 'locale_info' | 'systemd';

/** What a program printed, or undefined if it is not installed or took too long. It blocks, since its reader cannot wait. */
function ask(program: string, ...args: string[]): string | undefined {
  const path = which(program);
  if (path === undefined) return undefined;
  const { stdout, error } = spawnSync(path, args, { encoding: 'utf8', timeout: PATIENCE_MS, killSignal: 'SIGKILL' });
  return errorCode(error) === undefined ? stdout : undefined;
}

/** Node's resolver cannot give a canonical name. */
function canonicalName(hostname: string): Dict | undefined {
  const printed = ask('getent', 'ahosts', hostname);
  if (printed === undefined) return undefined;
  const rows = rowsOf(printed);
  const fqdn = rows[0]?.[2] ?? hostname;
  const addresses = [...new Set(rows.map(([address]) => address))].sort(compareAddresses);
  const domain = fqdn.split('.').slice(1).join('.');
  return dict({ fqdn, domain, fqdn_ip4: addresses.filter(isIPv4), fqdn_ip6: addresses.filter(isIPv6) });
}

/** The names of the host's addresses, but for loopback. */
export function reverseNames(): string[] {
  const addresses = listInterfaces().flatMap((each) => each.addresses.filter(({ internal }) => !internal));
  const printed = addresses.length > 0 ? ask('getent', 'hosts', ...addresses.map(({ address }) => address)) : '';
  const names = rowsOf(printed ?? '').flatMap(([, ...all]) => all.find((name) => name.includes('.')) ?? all[0] ?? []);
  return [...new Set(names)].sort(compareText);
}

export function systemdGrain(): Dict {
  const [, version, features] = /^\S+ (\d+).*\n(.*)/.exec(ask('systemctl', '--version') ?? '') ?? [];
  return dict({ version, features });
}

export function localeGrain(timezone = 'unknown'): Dict {
  const { LC_ALL, LC_CTYPE, LANG } = process.env;
  const [language = '', encoding = 'UTF-8'] = ([LC_ALL, LC_CTYPE, LANG].find(Boolean) ?? 'C').split(/[.@]/);
  const defaultlanguage = /^(C|POSIX)$/.test(language) ? 'en_US' : language;
  return dict({
    defaultlanguage,
    defaultencoding: encoding.replace(/^utf-?8$/i, 'UTF-8'),
    detectedencoding: 'utf-8',
    timezone,
  });
}

/** One look-up settles all the grains that it `covers`. It has `found` nothing if it could not be made. */
export function lookUpGrain(
  name: SlowGrain,
  hostname: string,
): { covers: readonly SlowGrain[]; found: Dict | undefined } {
  if (name === 'fqdns') return { covers: [name], found: dict({ fqdns: reverseNames() }) };
  if (name === 'systemd') return { covers: [name], found: dict({ systemd: systemdGrain() }) };
  if (name !== 'locale_info') return { covers: NAME_GRAINS, found: canonicalName(hostname) };
  return { covers: [name], found: dict({ locale_info: localeGrain(ask('date', '+%Z')?.trim()) }) };
}
