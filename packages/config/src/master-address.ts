import { isIPv6 } from 'node:net';
import * as z from 'zod/mini';
import { isList } from '@brine/core';

export interface MasterAddress {
  /** A name or an IP address, with no brackets. */
  readonly host: string;
  readonly port?: number | undefined;
}

/** `host`, `host:port`, an IPv6 address, or `[address]:port`. A list gives its first: the review refuses a longer one. */
export function masterAddressSchema() {
  const expected = 'expected a host, host:port or [IPv6 address]:port';
  const address = z.custom<MasterAddress>((parsed: unknown) => parsed !== undefined, expected);
  return z._default(z.pipe(z.transform(parseAddress), address), { host: 'salt' });
}

function parseAddress(written: unknown): MasterAddress | undefined {
  const text = isList(written) ? written[0] : written;
  if (typeof text !== 'string') return undefined;
  if (text.includes(':') && isIPv6(text)) return { host: text };
  const [, bracketed, name, digits] = /^(?:\[(.+)\]|([\w.-]+))(?::(\d+))?$/.exec(text) ?? [];
  const host = bracketed !== undefined && isIPv6(bracketed) ? bracketed : name;
  const port = digits === undefined ? undefined : Number(digits);
  return host === undefined || port === 0 || (port ?? 0) > 65_535 ? undefined : { host, port };
}
