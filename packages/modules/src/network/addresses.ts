import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { BrineError, compileGlob, dict, type Dict } from '@brine/core';
import { defineQuery, flag, oneOf, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments, HostFunction } from '@brine/functions';
import { compareAddresses, listInterfaces, type Interface } from '../grains/network';

function describeInterface({ hwaddr, isUp, addresses }: Interface): Dict {
  const inet = addresses
    .filter(({ family }) => family === 'IPv4')
    .map(({ address, netmask, cidr, internal, label }) => {
      const broadcast = internal || cidr === null ? null : ipaddr.IPv4.broadcastAddressFromCIDR(cidr).toString();
      return dict({ address, netmask, broadcast, label });
    });
  const inet6 = addresses
    .filter(({ family }) => family === 'IPv6')
    .map(({ address, cidr, internal, scopeid }) =>
      dict({ address, prefixlen: cidr?.split('/')[1], scope: internal ? 'host' : scopeid ? 'link' : 'global' }),
    );
  return dict({ up: isUp, hwaddr, inet: inet[0] && inet, inet6: inet6[0] && inet6 });
}

function subnetTest(cidr: string | undefined): (address: ipaddr.IPv4 | ipaddr.IPv6) => boolean {
  if (cidr === undefined) return () => true;
  if (!ipaddr.isValidCIDR(cidr)) throw new BrineError(`'${cidr}' is not a subnet such as 10.0.0.0/8`);
  const subnet = ipaddr.parseCIDR(cidr);
  return (address) => address.kind() === subnet[0].kind() && address.match(subnet);
}

type Family = 'IPv4' | 'IPv6';

const selection = {
  interface: optional(oneOrMore(text), 'Globs for the interfaces to look at.', ['*']),
  include_loopback: optional(flag, 'Whether loopback addresses count.', false),
};
const iface = required(text, 'The name of the interface.');
const ip_addr = required(text, 'The address.');

function parseAddress(written: string): ipaddr.IPv4 | ipaddr.IPv6 {
  if (isIP(written)) return ipaddr.parse(written);
  throw new BrineError(`'${written}' is not an IP address`);
}

const isLoopback = (address: string): boolean => parseAddress(address).range() === 'loopback';

function isPrivate(address: string): boolean {
  return !['unicast', 'carrierGradeNat', 'multicast'].includes(parseAddress(address).range());
}

function ownAddresses(family: Family, args: Arguments<typeof selection>): Interface['addresses'] {
  const globs = args.interface.flatMap((each) => each.split(',')).map(compileGlob);
  return listInterfaces()
    .filter(({ name }) => globs.some((matches) => matches(name)))
    .flatMap(({ addresses }) => addresses)
    .filter((each) => each.family === family && (args.include_loopback || !isLoopback(each.address)));
}

function subnetsOf(family: Family, args: Arguments<typeof selection>): string[] {
  const subnets = ownAddresses(family, args).flatMap(({ cidr }) =>
    cidr === null ? [] : `${ipaddr[family].networkAddressFromCIDR(cidr).toString()}${cidr.slice(cidr.indexOf('/'))}`,
  );
  return [...new Set(subnets)].sort(compareAddresses);
}

function interfaceNamed(name: string): Interface {
  const all = listInterfaces();
  const found = all.find((each) => each.name === name);
  if (found) return found;
  throw new BrineError(`there is no interface '${name}', only ${all.map((each) => each.name).join(', ')}`);
}

function functionsOfFamily(suffix: string, family: Family): HostFunction[] {
  return [
    defineQuery({
      name: `network.ip_addrs${suffix}`,
      aliases: [`network.ipaddrs${suffix}`],
      summary: `Lists the host's ${family} addresses.`,
      parameters: {
        ...selection,
        cidr: optional(text, 'A subnet that the addresses must be in.'),
        type: optional(oneOf('public', 'private'), 'The kind that the addresses must be of.'),
      },
      run(args) {
        const isInSubnet = subnetTest(args.cidr);
        const isOfType = (address: string) => !args.type || isPrivate(address) === (args.type === 'private');
        const addresses = new Set(ownAddresses(family, args).map(({ address }) => address));
        return [...addresses].filter((each) => isInSubnet(parseAddress(each)) && isOfType(each)).sort(compareAddresses);
      },
    }),
    defineQuery({
      name: `network.ip_networks${suffix}`,
      summary: `Lists the ${family} subnets that the host is in.`,
      parameters: selection,
      refuses: ['verbose'],
      run: (args) => subnetsOf(family, args),
    }),
    defineQuery({
      name: `network.subnets${suffix}`,
      summary: `Lists the ${family} subnets that the host is in, but for loopback.`,
      parameters: { interfaces: selection.interface },
      run: ({ interfaces }) => subnetsOf(family, { interface: interfaces, include_loopback: false }),
    }),
  ];
}

export const addressFunctions: readonly HostFunction[] = [
  ...functionsOfFamily('', 'IPv4'),
  ...functionsOfFamily('6', 'IPv6'),
  defineQuery({
    name: 'network.interfaces',
    summary: "Returns the host's network interfaces with their addresses.",
    parameters: {},
    run: () => new Map(listInterfaces().map((each) => [each.name, describeInterface(each)])),
  }),
  defineQuery({
    name: 'network.interface',
    summary: "Lists an interface's IPv4 addresses, each with its netmask. One that has none gives empty text.",
    parameters: { iface },
    run: (args) => describeInterface(interfaceNamed(args.iface)).get('inet') ?? '',
  }),
  defineQuery({
    name: 'network.interface_ip',
    summary: "Returns an interface's first IPv4 address, or empty text.",
    parameters: { iface },
    run: (args) => interfaceNamed(args.iface).addresses.find(({ family }) => family === 'IPv4')?.address ?? '',
  }),
  defineQuery({
    name: 'network.hw_addr',
    aliases: ['network.hwaddr'],
    summary: "Returns an interface's hardware address.",
    parameters: { iface },
    run: (args) => interfaceNamed(args.iface).hwaddr,
  }),
  defineQuery({
    name: 'network.ifacestartswith',
    summary: 'Lists the interfaces that have an IPv4 address which begins with some text.',
    parameters: { cidr: required(text, 'The beginning, such as 10.0.') },
    run: ({ cidr }) =>
      ownAddresses('IPv4', { interface: ['*'], include_loopback: true }).flatMap(({ address, label }) =>
        address.startsWith(cidr) ? label : [],
      ),
  }),
  defineQuery({
    name: 'network.in_subnet',
    summary: "Says whether any of the host's addresses, but for loopback, lies in a subnet.",
    parameters: { cidr: required(text, 'The subnet.') },
    run({ cidr }) {
      const own = ownAddresses(cidr.includes(':') ? 'IPv6' : 'IPv4', { interface: ['*'], include_loopback: false });
      return own.map(({ address }) => parseAddress(address)).some(subnetTest(cidr));
    },
  }),
  defineQuery({
    name: 'network.is_private',
    summary: 'Says whether an address is private or reserved.',
    parameters: { ip_addr },
    run: (args) => isPrivate(args.ip_addr),
  }),
  defineQuery({
    name: 'network.is_loopback',
    summary: 'Says whether an address is a loopback address.',
    parameters: { ip_addr },
    run: (args) => isLoopback(args.ip_addr),
  }),
  defineQuery({
    name: 'network.reverse_ip',
    summary: 'Returns the name under which DNS keeps the PTR record of an address.',
    parameters: { ip_addr },
    run(args) {
      const bytes = parseAddress(args.ip_addr).toByteArray();
      if (bytes.length === 4) return `${bytes.reverse().join('.')}.in-addr.arpa`;
      return `${Buffer.from(bytes).toString('hex').split('').reverse().join('.')}.ip6.arpa`;
    },
  }),
];
