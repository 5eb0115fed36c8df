import { isIPv6 } from 'node:net';
import * as z from 'zod/mini';
import { isList } from '@brine/core';

interface WrittenAddress {
  /** A name or an IP address, with no brackets. */
  readonly host: string;
  readonly port?: number | undefined;
}

export interface MasterAddress extends WrittenAddress {
  /** The master's `ret_port`. */
  readonly port: number;
  /** Its `publish_port`. */
  readonly keyPort: number;
}

export type Masters = readonly [MasterAddress, ...MasterAddress[]];

type WrittenMasters = readonly [WrittenAddress, ...WrittenAddress[]];

interface Network {
  readonly master: WrittenMasters;
  readonly master_port: number;
  readonly publish_port: number;
}

export const EXPECTED_ADDRESS = 'expected a host, host:port or [IPv6 address]:port';

/** One address, or a list of them. */
export function mastersSchema() {
  const parse = z.transform((written: unknown, { issues }): WrittenMasters => {
    const entries = isList(written) && written.length > 0 ? written : [written];
    const addresses = entries.map(parseMasterAddress);
    const [first, ...others] = addresses;
    if (first && others.every((each) => each !== undefined)) return [first, ...others];
    const path = entries === written ? [addresses.indexOf(undefined)] : [];
    issues.push({ code: 'custom', message: EXPECTED_ADDRESS, input: written, path });
    return z.NEVER;
  });
  return z._default(z.pipe(z.unknown(), parse), [{ host: 'salt' }]);
}

/** `host`, `host:port`, an IPv6 address, or `[address]:port`. */
export function parseMasterAddress(text: unknown): WrittenAddress | undefined {
  if (typeof text !== 'string') return undefined;
  if (text.includes(':') && isIPv6(text)) return { host: text };
  const [, bracketed, name, digits] = /^(?:\[(.+)\]|([\w.-]+))(?::(\d+))?$/.exec(text) ?? [];
  const host = bracketed !== undefined && isIPv6(bracketed) ? bracketed : name;
  const port = digits === undefined ? undefined : Number(digits);
  return host === undefined || port === 0 || (port ?? 0) > 65_535 ? undefined : { host, port };
}

/**
 * Gives each master both its ports. Salt's minion learns a master's `publish_port` from that master, so its lists need
 * none. Here, one of several that has its own port is taken to have the other just below, unless a file says otherwise.
 */
export function mastersOf({ master, master_port, publish_port }: Network, isPublishPortWritten: boolean): Masters {
  const [first, ...others] = master;
  const hasOneKeyPort = isPublishPortWritten || others.length === 0;
  const withPorts = ({ host, port }: WrittenAddress): MasterAddress => ({
    host,
    port: port ?? master_port,
    keyPort: port === undefined || hasOneKeyPort ? publish_port : port - 1,
  });
  return [withPorts(first), ...others.map(withPorts)];
}
