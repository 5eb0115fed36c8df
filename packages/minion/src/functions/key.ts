import { fingerprint, KeyFiles } from '@brine/transport';
import { defineMinionFunction } from '../context';

export const keyFunctions = [
  defineMinionFunction({
    name: 'key.finger',
    summary: "The fingerprint of the minion's key, to compare with what salt-key shows.",
    parameters: {},
    run: (_, { minion }) => fingerprint(new KeyFiles(minion.settings.pki_dir).own('minion').publicKey),
  }),
  defineMinionFunction({
    name: 'key.public',
    summary: "The minion's public key, for salt-key --import. The key is made if there is none yet.",
    parameters: {},
    run: (_, { minion }) => new KeyFiles(minion.settings.pki_dir).own('minion').publicKey,
  }),
  defineMinionFunction({
    name: 'key.finger_master',
    summary: "The fingerprint of the master's key that the minion has pinned, or nothing before their first contact.",
    parameters: {},
    run(_, { minion }) {
      const pinned = new KeyFiles(minion.settings.pki_dir).pinnedMaster();
      return pinned === undefined ? '' : fingerprint(pinned);
    },
  }),
];
