import ipaddr from 'ipaddr.js';
import { BrineError, dict, type Dict } from '@brine/core';
import { defineQuery, oneOf, optional, required, text, type HostFunction } from '@brine/functions';
import { describeFailure } from '../host/act';
import { query, readSystemFile } from '../host/query';
import { rowsOf } from '../host/rows';

/** The letters that `netstat -r` prints, by their bits in the kernel's tables. */
const ROUTE_FLAGS = { U: 0x1, G: 0x2, H: 0x4, '!': 0x200 };

const family = optional(oneOf('inet', 'inet6'), 'The one family to list.');

const dotted = (hex = ''): string => Buffer.from(hex, 'hex').reverse().join('.');
const colons = (hex = ''): string => ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString();

function flagsOf(hex = ''): string {
  return Object.entries(ROUTE_FLAGS)
    .flatMap(([letter, bit]) => (parseInt(hex, 16) & bit ? letter : []))
    .join('');
}

/** From the text of /proc/net/route and /proc/net/ipv6_route. */
export function routesIn(table4: string, table6: string): Dict[] {
  const inet = rowsOf(table4)
    .slice(1)
    .map(([name, to, via, flags, , , , mask]) => ({
      ...{ addr_family: 'inet', destination: dotted(to), gateway: dotted(via), netmask: dotted(mask) },
      ...{ flags: flagsOf(flags), interface: name },
    }));
  const inet6 = rowsOf(table6).map(([to, prefix = '', , , via, , , , flags, name]) => ({
    ...{ addr_family: 'inet6', destination: `${colons(to)}/${parseInt(prefix, 16)}`, gateway: colons(via) },
    ...{ netmask: '', flags: flagsOf(flags), interface: name },
  }));
  return [...inet, ...inet6].map((route) => dict(route));
}

function routesOf(wanted: string | undefined): Dict[] {
  const routes = routesIn(readSystemFile('/proc/net/route') ?? '', readSystemFile('/proc/net/ipv6_route') ?? '');
  return routes.filter((route) => wanted === undefined || route.get('addr_family') === wanted);
}

function isDefault(route: Dict): boolean {
  const isEverywhere = route.get('destination') === '::/0' || route.get('netmask') === '0.0.0.0';
  return isEverywhere && route.get('flags') !== '!';
}

export const routeFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'network.routes',
    summary: "Lists the kernel's routes.",
    parameters: { family },
    run: (args) => routesOf(args.family),
  }),
  defineQuery({
    name: 'network.default_route',
    summary: 'Lists the default routes.',
    parameters: { family },
    run: (args) => routesOf(args.family).filter(isDefault),
  }),
  defineQuery({
    name: 'network.get_route',
    summary: 'Returns the gateway, interface and source address that would be used to reach an address.',
    parameters: { ip: required(text, 'The address.') },
    async run({ ip }) {
      if (!ipaddr.isValid(ip)) throw new BrineError(`'${ip}' is not an IP address`);
      const answer = await query('ip', ['route', 'get', ip]);
      if (answer.status !== 0) throw new BrineError(describeFailure('ip', answer));
      const after = (word: string) => new RegExp(` ${word} (\\S+)`).exec(answer.stdout)?.[1] ?? null;
      return dict({ destination: ip, gateway: after('via'), interface: after('dev'), source: after('src') });
    },
  }),
  defineQuery({
    name: 'network.arp',
    summary: 'Returns the IPv4 address of each known neighbour, by its hardware address.',
    parameters: {},
    run() {
      const known = rowsOf(readSystemFile('/proc/net/arp') ?? '').filter(([, , flags]) => Number(flags) > 0);
      return new Map(known.map(([address, , , hardware = '']) => [hardware, address]));
    },
  }),
];
