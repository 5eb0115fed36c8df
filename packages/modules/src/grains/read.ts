import { createHash } from 'node:crypto';
import * as os from 'node:os';
import { BRINE_VERSION, dict, SALT_RELEASE, type Dict } from '@brine/core';
import { Accounts } from '../host/accounts';
import { readSystemFile } from '../host/query';
import { bootGrains, hardwareGrains, virtualGrains } from './machine';
import { addressGrains, gatewayGrains, isListedIn, listInterfaces, nameGrains, resolverGrain } from './network';
import { distributionGrains } from './os';
import { localeGrain, NAME_GRAINS, type SlowGrain } from './slow';

const read = (path: string): string => readSystemFile(path) ?? '';

export interface HostGrains {
  readonly grains: Dict;
  /** Those whose values only stand in, until `lookUpGrain` is asked. */
  readonly slow: readonly SlowGrain[];
}

/** What the host says about itself. The caller lays the configured grains over these. */
export async function readHostGrains({ id, opts }: { id: string; opts: Dict }): Promise<HostGrains> {
  const parts = [
    dict({ id, server_id: serverId(id), master: opts.get('master') }),
    versionGrains(),
    systemGrains(),
    hardwareGrains(),
    virtualGrains(),
    networkGrains(),
    bootGrains(),
    await processGrains(),
  ];
  const grains = new Map(parts.flatMap((part) => [...part]));
  return { grains, slow: slowAmong(grains, opts) };
}

function slowAmong(grains: Dict, opts: Dict): SlowGrain[] {
  const slow: SlowGrain[] = ['locale_info'];
  if (!isListedIn(read('/etc/hosts'), os.hostname())) slow.push(...NAME_GRAINS);
  if (opts.get('enable_fqdns_grains') !== false) slow.push('fqdns');
  if (grains.has('systemd') && grains.get('init') !== 'systemd') slow.push('systemd');
  return slow;
}

/** The same number as Salt's, because trees derive ports and passwords from it. */
function serverId(id: string): number {
  return createHash('sha256').update(id).digest().readUInt32BE(28) % 2 ** 31;
}

function versionGrains(): Dict {
  return dict({
    brineversion: BRINE_VERSION,
    saltversion: SALT_RELEASE.text,
    saltversioninfo: [SALT_RELEASE.major, SALT_RELEASE.minor],
    // Formulas index this unguarded. It is the Python that the release of Salt above comes with.
    pythonversion: [3, 10, 14, 'final', 0],
    pythonexecutable: '/usr/bin/python3',
  });
}

function systemGrains(): Dict {
  const [kernel, machine] = [os.type(), os.machine()];
  const osRelease = readSystemFile('/etc/os-release') ?? read('/usr/lib/os-release');
  return new Map([
    ...dict({ kernel, kernelrelease: os.release(), kernelversion: os.version(), cpuarch: machine }),
    ...(kernel === 'Darwin'
      ? dict({ os: 'MacOS', os_family: 'MacOS', osarch: machine, ps: 'ps auxwww' })
      : distributionGrains(osRelease, { machine, arch: process.arch }).set('ps', 'ps -efHww')),
  ]);
}

function networkGrains(): Dict {
  const interfaces = listInterfaces();
  const outward = interfaces
    .flatMap(({ addresses }) => addresses)
    .filter(({ internal, scopeid }) => !internal && !scopeid);
  const ownAddresses = outward.map(({ address }) => address);
  return new Map([
    ...nameGrains(os.hostname(), read('/etc/hosts'), ownAddresses),
    ...addressGrains(interfaces),
    ...gatewayGrains(read('/proc/net/route'), read('/proc/net/ipv6_route')),
    ...dict({ dns: resolverGrain(read('/etc/resolv.conf')) }),
  ]);
}

async function processGrains(): Promise<Dict> {
  const { PATH: path = '', SHELL: shell = '/bin/sh' } = process.env;
  const [uid = 0, gid = 0] = [process.geteuid?.(), process.getegid?.()];
  const accounts = new Accounts();
  const username = uid === 0 ? 'root' : (await accounts.user(uid))?.name;
  const groupname = gid === 0 && process.platform === 'linux' ? 'root' : (await accounts.group(gid))?.name;
  const surroundings = { shell, path, systempath: path.split(':'), locale_info: localeGrain() };
  return dict({ uid, gid, username, groupname, pid: process.pid, ...surroundings });
}
