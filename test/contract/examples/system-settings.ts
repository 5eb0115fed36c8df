import { KMOD_STAND_IN } from '../../support/system-programs';
import type { Example } from '../example';

const system = { programs: [] };

export const examples: Example[] = [
  { state: 'sysctl.present {name: net.ipv4.tcp_rmem, value: 4096 8192 65536}', system },
  { state: 'timezone.system {name: Europe/Paris}', system: { programs: ['/usr/share/zoneinfo/Europe/Paris'] } },
  { state: 'locale.present {name: sv_FI}', system: { programs: ['localedef', 'locale-gen'] } },
  { state: 'locale.system {name: C.UTF-8}', system },
  { state: 'kmod.present {name: br-netfilter, persist: true}', prepare: KMOD_STAND_IN, system },
  {
    state: 'kmod.absent {name: bridge, persist: true}',
    prepare: `${KMOD_STAND_IN} modprobe bridge; echo bridge >> /etc/modules`,
    system,
  },
];
