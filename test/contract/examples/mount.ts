import { SWAP_STAND_IN } from '../../support/system-programs';
import type { Example } from '../example';

const system = { programs: ['mount'] };
const listed = 'echo tmpfs /mnt tmpfs noexec >> /etc/fstab';

export const examples: Example[] = [
  {
    state: 'mount.mounted {name: @OUT@/a b, device: tmpfs, fstype: tmpfs, mkmnt: true, opts: [size=1M, nofail]}',
    system,
  },
  { state: 'mount.unmounted {name: /mnt, persist: true}', prepare: `${listed}; mount /mnt`, system },
  { state: 'mount.swap {name: @OUT@/swap}', prepare: `touch swap; ${SWAP_STAND_IN}`, system },
  { state: 'mount.fstab_present {name: tmpfs, fs_file: /mnt, fs_vfstype: tmpfs}', system },
  {
    state: 'mount.fstab_absent {name: tmpfs, fs_file: /mnt, config: @OUT@/fstab}',
    prepare: 'echo tmpfs /mnt tmpfs > fstab',
  },
];
