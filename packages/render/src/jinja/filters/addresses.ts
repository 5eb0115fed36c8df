import { isIPv6 } from 'node:net';
import { BrineError, int, isDict, isList, isTruthy, repr, type Value } from '@brine/core';
import { asString, defined, iterate } from '@brine/jinja';
import { formatIp, isIpOfKind, networkContains, networkHosts, networkOf, networkSize } from '../../shared/addresses';
import { parseIp, requireIp, withPrefix, type IpAddress, type IpKind } from '../../shared/addresses';
import type { Filters } from './arguments';

export const addressFilters: Filters = {
  is_ip: ['options?', (value, [options]) => select([value], options).length > 0],
  is_ipv4: ['options?', (value, [options]) => select([value], options, 4).length > 0],
  is_ipv6: ['options?', (value, [options]) => select([value], options, 6).length > 0],
  ipv4: ['options?', (value, [options]) => oneOrAll(value, select(value, options, 4).map(formatIp))],
  ipv6: ['options?', (value, [options]) => oneOrAll(value, select(value, options, 6).map(formatIp))],
  ipaddr: ['options?', (value, [options]) => oneOrAll(value, select(value, options).map(formatIp))],
  ip_host: describingEach((address) => formatIp(withPrefix(address))),
  network_hosts: describingEach(networkHosts),
  network_size: describingEach((address) => int(networkSize(address))),
  ipwrap: ['', (value) => (isList(value) ? value.map(bracketed) : bracketed(value))],
  filter_by_networks: ['networks', (value, [networks = null]) => (networks === null ? value : within(value, networks))],
};

const OPTIONS = new Map<string, IpKind | 'public'>([
  ['global', 'public'],
  ['public', 'public'],
  ['private', 'private'],
  ['link-local', 'link_local'],
  ['link_local', 'link_local'],
  ['linklocal', 'link_local'],
  ['ll', 'link_local'],
  ['loopback', 'loopback'],
  ['lo', 'loopback'],
  ['multicast', 'multicast'],
  ['reserved', 'reserved'],
  ['site-local', 'site_local'],
  ['site_local', 'site_local'],
  ['sl', 'site_local'],
  ['unspecified', 'unspecified'],
]);

/** The addresses among one value or a list, IPv4 first. `options` names kinds, and an address must be of them all. */
function select(value: Value, options: Value = null, version: Value = null): IpAddress[] {
  const kinds = isTruthy(options)
    ? asString(options)
        .split(',')
        .flatMap((name) => OPTIONS.get(name.trim()) ?? [])
    : [];
  return (isList(value) ? value : [value])
    .map(defined)
    .flatMap((item) => (typeof item === 'string' ? (parseIp(item) ?? []) : []))
    .filter((address) => !isTruthy(version) || address.version === version)
    .filter((address) =>
      kinds.every((kind) => (kind === 'public' ? !isIpOfKind(address, 'private') : isIpOfKind(address, kind))),
    )
    .sort((a, b) => a.version - b.version);
}

function oneOrAll(input: Value, results: Value[]): Value {
  return isList(input) ? results : (results[0] ?? null);
}

function describingEach(describe: (address: IpAddress) => Value): Filters[string] {
  return [
    'options? version?',
    (value, [options, version]) => {
      const addresses = select(value, options, version);
      return addresses.length === 0 ? null : oneOrAll(value, addresses.map(describe));
    },
  ];
}

function bracketed(value: Value): Value {
  return typeof value === 'string' && isIPv6(value) ? `[${value}]` : value;
}

/** As in Salt, an address comes once for each network that holds it. */
function within(addresses: Value, written: Value): Value {
  const networks = iterate(written).map(asNetwork);
  const keep = (list: Value): Value[] =>
    iterate(list).flatMap((item) =>
      networks.filter((network) => networkContains(network, requireIp(asString(item)))).map(() => item),
    );
  return isDict(addresses) ? new Map([...addresses].map(([name, list]) => [name, keep(list)])) : keep(addresses);
}

function asNetwork(value: Value): IpAddress {
  const address = requireIp(asString(value));
  const network = networkOf(address);
  if (network.bits !== address.bits)
    throw new BrineError(`${repr(value)} is no network; did you mean '${formatIp(network)}'?`);
  return network;
}
