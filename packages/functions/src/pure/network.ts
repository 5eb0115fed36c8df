import { dict } from '@brine/core';
import { formatIp, networkContains, networkOf, networkSize, parseIp, requireIp } from '@brine/render';
import { definePure } from '../declare/define';
import { oneOrMore, optional, required, text } from '../declare/parameters';

const cidrParameter = required(text, 'A subnet, such as `10.0.0.0/8`.');

export const networkFunctions = [
  definePure({
    name: 'network.calc_net',
    summary: 'Gives the subnet that an address lies in.',
    parameters: {
      ip_addr: required(text, 'The address, which may end in a prefix length.'),
      netmask: optional(text, 'The netmask or prefix length.'),
    },
    run: ({ ip_addr, netmask }) =>
      formatIp(networkOf(requireIp(netmask === undefined ? ip_addr : `${ip_addr}/${netmask}`))),
  }),
  definePure({
    name: 'network.ip_in_subnet',
    summary: 'Says whether an address lies in a subnet.',
    parameters: {
      ip_addr: required(oneOrMore(text), 'The address, or several of which any may.'),
      cidr: cidrParameter,
    },
    run({ ip_addr, cidr }, { log }) {
      const subnet = parseIp(cidr);
      if (subnet && networkOf(subnet).bits === subnet.bits) {
        return ip_addr.some((address) => networkContains(subnet, requireIp(address)));
      }
      log.error(`network.ip_in_subnet: '${cidr}' is not a subnet, so nothing lies in it`);
      return false;
    },
  }),
  definePure({
    name: 'network.convert_cidr',
    summary: "Gives a subnet's first address, netmask and broadcast address.",
    parameters: { cidr: cidrParameter },
    run({ cidr }) {
      const subnet = networkOf(requireIp(cidr));
      const size = networkSize(subnet);
      const address = (bits: bigint): string => formatIp({ ...subnet, bits, prefix: undefined });
      return dict({
        network: address(subnet.bits),
        netmask: address(networkSize({ ...subnet, prefix: 0 }) - size),
        broadcast: address(subnet.bits + size - 1n),
      });
    },
  }),
];
