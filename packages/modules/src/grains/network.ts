import { existsSync, readdirSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { networkInterfaces, type NetworkInterfaceInfo } from 'node:os';
import { compareText, dict, type Dict } from '@brine/core';
import { readSystemFile } from '../host/query';

export interface Interface {
  readonly name: string;
  readonly hwaddr: string;
  readonly isUp: boolean;
  /** Each with its label, which for an alias such as eth0:1 is not the interface's name. */
  readonly addresses: readonly (NetworkInterfaceInfo & { readonly label: string })[];
}

const SYS_NET = '/sys/class/net';

/** Node lists only the interfaces that are up and have an address, so the kernel is asked for the others. */
export function listInterfaces(): Interface[] {
  const labelled = Object.entries(networkInterfaces()).flatMap(([label, infos = []]) =>
    infos.map((info) => ({ ...info, label })),
  );
  const deviceOf = (label: string): string => label.replace(/:.*/, '');
  const known = existsSync(SYS_NET)
    ? readdirSync(SYS_NET).filter((name) => existsSync(`${SYS_NET}/${name}/flags`))
    : [];
  return [...new Set([...labelled.map(({ label }) => deviceOf(label)), ...known])].map((name) => {
    const addresses = labelled.filter(({ label }) => deviceOf(label) === name);
    const hwaddr = addresses[0]?.mac ?? readSystemFile(`${SYS_NET}/${name}/address`) ?? '';
    const isUp = addresses.length > 0 || Number(readSystemFile(`${SYS_NET}/${name}/flags`)) % 2 === 1;
    return { name, hwaddr, isUp, addresses };
  });
}

/** For what the system lists as an address. Node's own test takes 5 ms to compile. */
function isIPv6(address: string): boolean {
  return address.includes(':');
}

export function addressGrains(interfaces: readonly Interface[]): Dict {
  const addressesOf = ({ addresses }: Interface): string[] => addresses.map(({ address }) => address);
  const byInterface = (isWanted: (address: string) => boolean): Dict =>
    new Map(interfaces.map((each) => [each.name, addressesOf(each).filter(isWanted)]));
  const all = [...new Set(interfaces.flatMap(addressesOf))].sort(compareAddresses);
  return dict({
    ipv4: all.filter(isIPv4),
    ipv6: all.filter(isIPv6),
    ip_interfaces: byInterface(() => true),
    ip4_interfaces: byInterface(isIPv4),
    ip6_interfaces: byInterface(isIPv6),
    hwaddr_interfaces: new Map(interfaces.map(({ name, hwaddr }) => [name, hwaddr])),
  });
}

export function isListedIn(hosts: string, hostname: string): boolean {
  return wordsByLine(hosts).some((words) => words.includes(hostname));
}

/** The host's names, as far as its own name and the text of /etc/hosts tell them. */
export function nameGrains(hostname: string, hosts: string, ownAddresses: readonly string[]): Dict {
  const entries = wordsByLine(hosts).map(([address = '', ...names]) => ({ address, names }));
  const canonical = entries.find(({ names }) => names.includes(hostname))?.names[0];
  const fqdn =
    hostname.includes('.') || !canonical?.includes('.') || /^localhost/.test(canonical) ? hostname : canonical;
  const listed = entries.filter(({ names }) => names.includes(fqdn)).map(({ address }) => address);
  const addresses = listed.length > 0 ? [...new Set(listed)] : ownAddresses;
  const [host = '', ...domain] = fqdn.split('.');
  return dict({
    localhost: hostname,
    nodename: hostname,
    host,
    domain: domain.join('.'),
    fqdn,
    fqdns: [],
    fqdn_ip4: addresses.filter(isIPv4),
    fqdn_ip6: addresses.filter(isIPv6),
  });
}

export function resolverGrain(resolvConf: string): Dict {
  const lines = wordsByLine(resolvConf);
  const valuesOf = (keyword: string): string[][] =>
    lines.filter(([first]) => first === keyword).map((line) => line.slice(1));
  const nameservers = valuesOf('nameserver').flat();
  return dict({
    nameservers,
    ip4_nameservers: nameservers.filter(isIPv4),
    ip6_nameservers: nameservers.filter(isIPv6),
    sortlist: valuesOf('sortlist').flat(),
    domain: valuesOf('domain').at(-1)?.[0] ?? '',
    search: valuesOf('search').at(-1) ?? [],
    options: valuesOf('options').flat(),
  });
}

/** The default gateways, from the kernel's tables of IPv4 and IPv6 routes. */
export function gatewayGrains(routes4: string, routes6: string): Dict {
  const hop4 = wordsByLine(routes4).find((row) => row[1] === '00000000' && row[7] === '00000000')?.[2];
  const hop6 = wordsByLine(routes6).find((row) => row[1] === '00' && row[9] !== 'lo')?.[4];
  const gateway = (hop: string | undefined, print: (hex: string) => string): string | boolean =>
    hop === undefined ? false : /^0+$/.test(hop) || print(hop);
  return dict({
    ip_gw: hop4 !== undefined || hop6 !== undefined,
    ip4_gw: gateway(hop4, (hex) => Buffer.from(hex, 'hex').reverse().join('.')),
    ip6_gw: gateway(hop6, (hex) => new URL(`http://[${hex.replace(/.{4}(?=.)/g, '$&:')}]`).hostname.slice(1, -1)),
  });
}

/** Orders addresses by value: 10.0.0.9 comes before 10.0.0.10. */
export function compareAddresses(left: string, right: string): number {
  const padded = (address: string): string => address.replace(/^(?=:)|[0-9a-f]+/g, (part) => part.padStart(4, '0'));
  return compareText(padded(left), padded(right));
}

function wordsByLine(text: string): string[][] {
  return text.split('\n').map((line) =>
    line
      .replace(/[#;].*/, '')
      .trim()
      .split(/\s+/),
  );
}
