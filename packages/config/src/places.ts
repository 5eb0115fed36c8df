import { IS_PACKAGED } from '@brine/core';

export type Role = 'master' | 'minion';

// The packages install beside Salt, so they share no folder or port with it. A copy of Salt's config is then safe too.
const NAME = IS_PACKAGED ? 'brine' : 'salt';

export const DEFAULT_CONFIG_DIR = `/etc/${NAME}`;

export const DEFAULT_PORTS = IS_PACKAGED ? { publish: 4525, ret: 4526 } : { publish: 4505, ret: 4506 };

export function defaultPaths(role: Role) {
  return {
    pki_dir: `${DEFAULT_CONFIG_DIR}/pki/${role}`,
    // It holds the accepted keys and the returns not yet delivered, and hosts feel free to empty /var/cache.
    cachedir: IS_PACKAGED ? `/var/lib/brine/${role}` : `/var/cache/salt/${role}`,
    sock_dir: `/var/run/${NAME}/${role}`,
    pidfile: `/var/run/${NAME}-${role}.pid`,
    log_file: `/var/log/${NAME}/${role}`,
  };
}

export const API_DEFAULTS = {
  port: IS_PACKAGED ? 8020 : 8000,
  pidfile: `/var/run/${NAME}-api.pid`,
  log_file: `/var/log/${NAME}/api`,
};
