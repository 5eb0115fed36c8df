import { existsSync, readdirSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { basename } from 'node:path';
import { dict, tuple, type Dict } from '@brine/core';
import { readSystemFile, which } from '../host/query';
import { systemdGrain } from './slow';

const MEBIBYTE = 1024 * 1024;
const SECURE_BOOT_VARIABLE = '/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c';

/** The `virtual` grain by what the firmware says of its maker and product. */
const HYPERVISORS: readonly (readonly [RegExp, string])[] = [
  [/Amazon EC2/, 'amazon'],
  [/Google/, 'gce'],
  [/VMware/, 'VMware'],
  [/VirtualBox|innotek/, 'VirtualBox'],
  [/Microsoft.*Virtual/, 'HyperV'],
  [/Parallels/, 'Parallels'],
  [/Xen/, 'xen'],
  [/QEMU|KVM|Bochs|OpenStack|DigitalOcean|Hetzner|oVirt/, 'kvm'],
];

const firmware = (field: string): string | undefined => readSystemFile(`/sys/class/dmi/id/${field}`);

export function hardwareGrains(): Dict {
  const processors = readSystemFile('/proc/cpuinfo') ?? '';
  const field = (name: string): string | undefined => new RegExp(`^(?:${name})\\s*: (.*)`, 'm').exec(processors)?.[1];
  const swapKilobytes = /^SwapTotal:\s*(\d+)/m.exec(readSystemFile('/proc/meminfo') ?? '')?.[1] ?? 0;
  const devices = existsSync('/sys/block')
    ? readdirSync('/sys/block').filter((name) => !/^(loop|ram|zram)/.test(name))
    : [];
  const rotates = (device: string): boolean => readSystemFile(`/sys/block/${device}/queue/rotational`) === '1';
  return dict({
    num_cpus: processors.match(/^processor\s*:/gm)?.length ?? cpus().length,
    cpu_model: field('model name') ?? cpus()[0]?.model ?? 'Unknown',
    cpu_flags: field('flags|Features')?.split(' ') ?? [],
    mem_total: Math.floor(totalmem() / MEBIBYTE),
    swap_total: Math.floor(Number(swapKilobytes) / 1024),
    disks: devices.filter(rotates),
    ssds: devices.filter((device) => !rotates(device)),
    efi: existsSync('/sys/firmware/efi'),
    'efi-secure-boot': readSystemFile(SECURE_BOOT_VARIABLE)?.endsWith('\x01') ?? false,
    manufacturer: firmware('sys_vendor'),
    productname: firmware('product_name'),
    serialnumber: firmware('product_serial'),
    uuid: firmware('product_uuid')?.toLowerCase(),
    biosvendor: firmware('bios_vendor'),
    biosversion: firmware('bios_version'),
    biosreleasedate: firmware('bios_date'),
  });
}

export function virtualGrains(): Dict {
  const manager = readSystemFile('/run/systemd/container') ?? '';
  if (existsSync('/.dockerenv') || manager === 'docker')
    return dict({ virtual: 'container', virtual_subtype: 'Docker' });
  if (existsSync('/run/.containerenv')) return dict({ virtual: 'container', virtual_subtype: 'Podman' });
  if (manager.startsWith('lxc')) return dict({ virtual: 'container', virtual_subtype: 'LXC' });
  const product = `${firmware('sys_vendor') ?? ''} ${firmware('product_name') ?? ''}`;
  return dict({ virtual: HYPERVISORS.find(([pattern]) => pattern.test(product))?.[1] ?? 'physical' });
}

export function bootGrains(): Dict {
  const isSystemd = existsSync('/run/systemd/system');
  const parameters = readSystemFile('/proc/cmdline')?.match(/(?:[^\s"]|"[^"]*")+/g) ?? [];
  const enforce = readSystemFile('/sys/fs/selinux/enforce');
  return dict({
    init: isSystemd ? 'systemd' : otherInit(),
    systemd: isSystemd ? systemdGrain() : which('systemctl') && which('localectl') ? dict() : undefined,
    selinux: selinuxGrain(enforce),
    machine_id: readSystemFile('/etc/machine-id') ?? readSystemFile('/var/lib/dbus/machine-id'),
    kernelparams: parameters.map((word) => {
      const [name = '', ...value] = word.replaceAll('"', '').split('=');
      return tuple([name, value.length > 0 ? value.join('=') : null]);
    }),
  });
}

function otherInit(): string {
  const program = basename(readSystemFile('/proc/1/cmdline')?.split('\0')[0] ?? '');
  if (['runit', 'tini', 'dumb-init', 'supervisord'].includes(program)) return program;
  return program.startsWith('init') && existsSync('/run/initctl') ? 'sysvinit' : 'unknown';
}

function selinuxGrain(enforce: string | undefined): Dict | undefined {
  if (enforce !== undefined) return dict({ enabled: true, enforced: enforce === '1' ? 'Enforcing' : 'Permissive' });
  return existsSync('/etc/selinux/config') ? dict({ enabled: false, enforced: 'Disabled' }) : undefined;
}
