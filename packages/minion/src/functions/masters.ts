import { lookup } from 'node:dns/promises';
import { EXPECTED_ADDRESS, parseMasterAddress } from '@brine/config';
import { BrineError, repr, unlessAborted } from '@brine/core';
import { flag, optional, required, text } from '@brine/functions';
import { KeyFiles, pingMaster } from '@brine/transport';
import { defineMinionQuery } from '../context';

export const masterFunctions = [
  defineMinionQuery({
    name: 'status.master',
    summary: 'Whether the minion is connected to a master.',
    parameters: {
      master: optional(text, 'Its name or address, with or without a port. By default any will do.'),
      connected: optional(flag, 'Has no effect.', true),
    },
    async run({ master }, { minion, signal }) {
      const current = minion.master;
      if (master === undefined) return current !== undefined;
      const { host, port } = addressOf(master);
      if (!current || (port ?? current.port) !== current.port) return false;
      return host === current.host || unlessAborted(signal, areOneHost(host, current.host));
    },
  }),
  defineMinionQuery({
    name: 'status.ping_master',
    summary: 'Whether a master answers, with the key that the minion has pinned. The minion stays where it is.',
    parameters: { master: required(text, 'Its name or address, with or without a port.') },
    run({ master }, { minion: { settings, log }, signal }) {
      const { host, port } = addressOf(master);
      const listed = settings.masters.find((each) => each.host === host && each.port === (port ?? each.port));
      const address = listed ?? { host, port: port ?? settings.master_port, keyPort: settings.publish_port };
      const pinnedKey = new KeyFiles(settings.pki_dir).pinnedMaster();
      return unlessAborted(signal, pingMaster(address, { pinnedKey, ipv6: settings.ipv6, log }));
    },
  }),
];

function addressOf(master: string) {
  const address = parseMasterAddress(master);
  if (!address) throw new BrineError(`bad master: ${EXPECTED_ADDRESS}, but found ${repr(master)}`);
  return address;
}

async function areOneHost(one: string, other: string): Promise<boolean> {
  const addressesOf = async (host: string) =>
    (await lookup(host, { all: true }).catch(() => [])).map(({ address }) => address);
  const [ofOne, ofOther] = await Promise.all([addressesOf(one), addressesOf(other)]);
  return ofOne.some((address) => ofOther.includes(address));
}
