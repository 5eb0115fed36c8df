import { dict, type Dict } from '@brine/core';
import { defineHost, flag, integer, optional, required, text, type HostFunction } from '@brine/functions';
import { hexDigest } from '@brine/render';
import { query } from './host/query';

function entriesIn(scan: string, hashType: string): Dict[] {
  return Array.from(scan.matchAll(/^([^#\s]\S*) (\S+) ([\w+/=]+)$/gm), ([, hostname, enc, key = '']) => {
    const fingerprint = hexDigest(hashType, Buffer.from(key, 'base64')).replace(/..(?!$)/g, '$&:');
    return dict({ hostname, key, enc, fingerprint });
  });
}

export const hostKeyFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'ssh.recv_known_host_entries',
    summary: "Lists an SSH server's public keys as ssh-keyscan finds them, or gives None if it finds none.",
    parameters: {
      hostname: required(text, 'The name of the server.'),
      enc: optional(text, 'The type of key to ask for, such as ed25519.'),
      port: optional(integer, "The server's port.", 22),
      hash_known_hosts: optional(flag, 'Whether the name is given as a hash.', true),
      timeout: optional(integer, 'Seconds to wait for the server.', 5),
      fingerprint_hash_type: optional(text, 'The hash of the fingerprints.', 'sha256'),
    },
    async run({ hostname, enc, port, hash_known_hosts, timeout, fingerprint_hash_type }) {
      const options = ['-p', String(port), '-T', String(timeout)];
      if (enc) options.push('-t', enc);
      if (hash_known_hosts) options.push('-H');
      const { stdout } = await query('ssh-keyscan', [...options, '--', hostname]);
      const entries = entriesIn(stdout, fingerprint_hash_type.toLowerCase());
      return entries.length > 0 ? entries : null;
    },
  }),
];
