import type { MasterAddress, MinionSettings } from '@brine/config';
import type { Logger } from '@brine/core';
import { KeyFiles, MasterLink, MasterTrust, type Channel, type Role } from '@brine/transport';

export function linkToMaster(
  settings: MinionSettings,
  role: Role,
  log: Logger,
  onConnect: (channel: Channel, master: MasterAddress) => Promise<void>,
  files = new KeyFiles(settings.pki_dir),
): MasterLink {
  return new MasterLink({
    masters: settings.masters,
    isShuffled: settings.random_master,
    ipv6: settings.ipv6,
    id: settings.id,
    role,
    keys: files.own('minion'),
    trust: new MasterTrust(files, settings.master_finger),
    log,
    waits: {
      afterLoss: settings.recon_default,
      longest: settings.recon_max,
      afterRefusal: settings.acceptance_wait_time * 1000,
    },
    onConnect,
  });
}
