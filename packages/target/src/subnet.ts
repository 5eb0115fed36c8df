import ipaddr from 'ipaddr.js';

export interface Subnet {
  /** The grain that lists a minion's addresses of this family. */
  readonly grain: 'ipv4' | 'ipv6';
  /** The usual spelling: `10.0.0.0/8`. */
  readonly text: string;
  /** Whether it was written with an address other than its first. */
  readonly hasHostBits: boolean;
  readonly contains: (address: string) => boolean;
}

/** Reads an address, alone or followed by `/` and a prefix length or a netmask. */
export function parseSubnet(written: string): Subnet | undefined {
  const [host = '', mask, ...excess] = written.split('/');
  const address = parseAddress(host);
  if (!address || excess.length > 0) return undefined;
  const grain = address.kind();
  const bits = grain === 'ipv4' ? 32 : 128;
  const prefix = mask === undefined ? bits : prefixLength(mask);
  if (prefix === undefined || prefix > bits) return undefined;
  const first = (grain === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(`${host}/${prefix}`);
  return {
    grain,
    text: `${first.toString()}/${prefix}`,
    hasHostBits: !address.match(first, bits),
    contains(text) {
      const other = parseAddress(text);
      return other?.kind() === grain && other.match(first, prefix);
    },
  };
}

// The library alone would also read `10.1` and `010.0.0.1` as addresses.
function parseAddress(text: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const isValid = text.includes(':') ? ipaddr.IPv6.isValid(text) : ipaddr.IPv4.isValidFourPartDecimal(text);
  return isValid ? ipaddr.parse(text) : undefined;
}

function prefixLength(mask: string): number | undefined {
  return /^\d+$/.test(mask) ? Number(mask) : (parseAddress(mask)?.prefixLengthFromSubnetMask() ?? undefined);
}
