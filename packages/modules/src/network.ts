import ipaddr from 'ipaddr.js';
import { BrineError, compileGlob, dict, type Dict } from '@brine/core';
import { defineQuery, flag, oneOf, oneOrMore, optional, text, type HostFunction } from '@brine/functions';
import { compareAddresses, listInterfaces, type Interface } from './grains/network';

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

function defineAddresses(suffix: string, family: 'IPv4' | 'IPv6'): HostFunction {
  return defineQuery({
    name: `network.ip_addrs${suffix}`,
    aliases: [`network.ipaddrs${suffix}`],
    summary: `Lists the host's ${family} addresses.`,
    parameters: {
      interface: optional(oneOrMore(text), 'Globs for the interfaces to look at.', ['*']),
      include_loopback: optional(flag, 'Whether loopback addresses count.', false),
      cidr: optional(text, 'A subnet that the addresses must be in.'),
      type: optional(oneOf('public', 'private'), 'The kind that the addresses must be of.'),
    },
    run(args) {
      const globs = args.interface.flatMap((each) => each.split(',')).map(compileGlob);
      const isInSubnet = subnetTest(args.cidr);
      const interfaces = listInterfaces().filter(({ name }) => globs.some((matches) => matches(name)));
      const own = interfaces.flatMap(({ addresses }) => addresses).filter((each) => each.family === family);
      const wanted = [...new Set(own.map(({ address }) => address))].filter((written) => {
        const address = ipaddr.parse(written);
        if (address.range() === 'loopback' && !args.include_loopback) return false;
        const type = ['unicast', 'carrierGradeNat'].includes(address.range()) ? 'public' : 'private';
        return isInSubnet(address) && (args.type ?? type) === type;
      });
      return wanted.sort(compareAddresses);
    },
  });
}

export const networkFunctions: readonly HostFunction[] = [
  defineAddresses('', 'IPv4'),
  defineAddresses('6', 'IPv6'),
  defineQuery({
    name: 'network.interfaces',
    summary: "Returns the host's network interfaces with their addresses.",
    parameters: {},
    run: () => new Map(listInterfaces().map((each) => [each.name, describeInterface(each)])),
  }),
];
