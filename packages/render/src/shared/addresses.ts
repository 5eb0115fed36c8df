import { isIP } from 'node:net';
import { BrineError, repr } from '@brine/core';
import ipaddr from 'ipaddr.js';

/** An address, with the length of its network's prefix where one was written: Python's `ip_interface`. */
export interface IpAddress {
  readonly version: 4 | 6;
  readonly bits: bigint;
  readonly prefix: number | undefined;
  /** The `%eth0` of a link-local address, or nothing. */
  readonly zone: string;
}

const WIDTHS = { 4: 32, 6: 128 } as const;

/** The most addresses that `networkHosts` lists: those of a /12. */
export const MAX_NETWORK_HOSTS = 2 ** 20;

/** Reads `10.0.0.1`, `10.0.0.1/8`, `10.0.0.1/255.0.0.0` or `fe80::1%eth0/64`. */
export function parseIp(text: string): IpAddress | undefined {
  const [host = '', mask, ...excess] = text.split('/');
  const version = isIP(host);
  if ((version !== 4 && version !== 6) || excess.length > 0) return undefined;
  const prefix = mask === undefined ? undefined : prefixOf(mask, version);
  if (mask !== undefined && prefix === undefined) return undefined;
  const [address = '', zone] = host.split('%');
  return { version, bits: bitsOf(address), prefix, zone: zone === undefined ? '' : `%${zone}` };
}

/** `parseIp` for text that must be an address or a network. */
export function requireIp(text: string): IpAddress {
  const address = parseIp(text);
  if (!address) throw new BrineError(`${repr(text)} is not an IP address or network`);
  return address;
}

/** The shortest spelling, with the prefix if there is one. */
export function formatIp(address: IpAddress): string {
  const { prefix, zone } = address;
  return hostText(address) + zone + (prefix === undefined ? '' : `/${prefix}`);
}

/** The same address with a prefix: one that has none is a network of its own. */
export function withPrefix(address: IpAddress): IpAddress {
  return { ...address, prefix: address.prefix ?? WIDTHS[address.version] };
}

/** The network that an address lies in: `10.1.2.3/8` gives `10.0.0.0/8`. */
export function networkOf(address: IpAddress): IpAddress {
  return { ...withPrefix(address), bits: address.bits - (address.bits % networkSize(address)), zone: '' };
}

export function networkSize({ version, prefix }: IpAddress): bigint {
  return 1n << BigInt(WIDTHS[version] - (prefix ?? WIDTHS[version]));
}

export function networkContains(network: IpAddress, address: IpAddress): boolean {
  const size = networkSize(network);
  return network.version === address.version && network.bits / size === address.bits / size;
}

/** The addresses that hosts can have: all but the network's own and, in IPv4, the broadcast address. */
export function networkHosts(address: IpAddress): string[] {
  const network = networkOf(address);
  const size = Number(networkSize(network));
  if (size > MAX_NETWORK_HOSTS) {
    throw new BrineError(`${formatIp(network)} has too many hosts to list; the limit is ${MAX_NETWORK_HOSTS}`);
  }
  const first = size > 2 ? 1 : 0;
  const length = size - first - (size > 2 && network.version === 4 ? 1 : 0);
  return Array.from({ length }, (_, index) =>
    formatIp({ ...network, bits: network.bits + BigInt(first + index), prefix: undefined }),
  );
}

const RANGES = {
  link_local: '169.254.0.0/16 fe80::/10',
  loopback: '127.0.0.0/8 ::1',
  multicast: '224.0.0.0/4 ff00::/8',
  private:
    '0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 ' +
    '192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ' +
    '::/127 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 3fff::/20 fc00::/7 fe80::/10',
  reserved: '240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9',
  site_local: 'fec0::/10',
  unspecified: '0.0.0.0 ::',
} as const;

/** Assignments within the private ranges that can be reached from anywhere. */
const NOT_PRIVATE = '192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28';

export type IpKind = keyof typeof RANGES;

/** Python's `is_private`, `is_loopback` and their kin. */
export function isIpOfKind(address: IpAddress, kind: IpKind): boolean {
  const isIn = (ranges: string): boolean =>
    ranges.split(' ').some((range) => networkContains(requireIp(range), mappedIpv4(address) ?? address));
  return isIn(RANGES[kind]) && !(kind === 'private' && isIn(NOT_PRIVATE));
}

/** The IPv4 address that one such as `::ffff:10.0.0.1` stands for. */
function mappedIpv4({ version, bits }: IpAddress): IpAddress | undefined {
  if (version !== 6 || bits >> 32n !== 0xffffn) return undefined;
  return { version: 4, bits: BigInt.asUintN(32, bits), prefix: undefined, zone: '' };
}

function hostText(address: IpAddress): string {
  const mapped = mappedIpv4(address);
  if (mapped) return `::ffff:${hostText(mapped)}`;
  const bytes = Buffer.from(address.bits.toString(16).padStart(WIDTHS[address.version] / 4, '0'), 'hex');
  return address.version === 4 ? bytes.join('.') : new ipaddr.IPv6([...bytes]).toRFC5952String();
}

function bitsOf(address: string): bigint {
  // Without the zero, the library takes `::1.2.3.4` for `::ffff:1.2.3.4`.
  return ipaddr
    .parse(address.replace(/^::(?=\d+\.)/, '0::'))
    .toByteArray()
    .reduce((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
}

function prefixOf(mask: string, version: 4 | 6): number | undefined {
  if (/^\d+$/.test(mask)) return Number(mask) <= WIDTHS[version] ? Number(mask) : undefined;
  if (version !== 4 || isIP(mask) !== 4) return undefined;
  const binary = bitsOf(mask).toString(2).padStart(WIDTHS[4], '0');
  // A netmask, or a host mask, which is its inverse.
  return (/^(1*)0*$/.exec(binary) ?? /^(0*)1*$/.exec(binary))?.[1]?.length;
}
