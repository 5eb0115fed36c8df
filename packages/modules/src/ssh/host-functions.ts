import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { dict } from '@brine/core';
import { defineHost, defineQuery, flag, optional, text, type HostFunction } from '@brine/functions';
import { applyNow } from '../file/edit';
import { readSystemFile } from '../host/query';
import { isAskedFor, knownHostsFile, placeParameters, planKnownHost, planUnknownHost } from './host-states';
import { serverName as hostname, trustParameters } from './host-states';
import { describeKeys, hashName, keysOf, scan } from './known-hosts';

const { user, config, port } = placeParameters;
const { fingerprint, key, enc, hash_known_hosts, timeout, fingerprint_hash_type } = trustParameters;

export const knownHostFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'ssh.recv_known_host_entries',
    summary: "Lists an SSH server's public keys as ssh-keyscan finds them, or gives None if it finds none.",
    parameters: { hostname, enc, port, hash_known_hosts, timeout, fingerprint_hash_type },
    async run(args) {
      const keys = await scan(args, args.enc ?? undefined, args.timeout);
      const named = keys.map((each) => (args.hash_known_hosts ? { ...each, hostname: hashName(each.hostname) } : each));
      return describeKeys(named, args.fingerprint_hash_type);
    },
  }),
  defineQuery({
    name: 'ssh.get_known_host_entries',
    summary: "Lists a server's keys in a known_hosts file, or gives None if there are none.",
    parameters: { user, hostname, config, port, fingerprint_hash_type },
    run: async (args, context) =>
      describeKeys(keysOf(args, (await knownHostsFile(args, context)).lines), args.fingerprint_hash_type),
  }),
  defineQuery({
    name: 'ssh.check_known_host',
    summary: "Tells whether a server's key is in a known_hosts file: exists, update or add.",
    parameters: { user, hostname, key, fingerprint, config, port, fingerprint_hash_type },
    async run(args, context) {
      const stored = keysOf(args, (await knownHostsFile(args, context)).lines);
      if (stored.length === 0) return 'add';
      return stored.some((entry) => isAskedFor(entry, { ...args, enc: null })) ? 'exists' : 'update';
    },
  }),
  defineHost({
    name: 'ssh.set_known_host',
    summary: "Puts a server's key in a known_hosts file.",
    parameters: {
      user,
      hostname,
      fingerprint,
      key,
      port,
      enc,
      config,
      hash_known_hosts,
      timeout,
      fingerprint_hash_type,
    },
    async run(args, context) {
      const { changes } = await applyNow(await planKnownHost(args, context), context);
      if (changes.size > 0) return new Map([...dict({ status: 'updated' }), ...changes]);
      const stored = keysOf(args, (await knownHostsFile(args, context)).lines);
      return dict({ status: 'exists', keys: stored.map((entry) => entry.key) });
    },
  }),
  defineHost({
    name: 'ssh.rm_known_host',
    summary: "Takes a server's keys out of a known_hosts file.",
    parameters: { user, hostname, config, port },
    async run(args, context) {
      const { comment } = await applyNow(await planUnknownHost(args, context), context);
      return dict({ status: 'removed', comment });
    },
  }),
  defineQuery({
    name: 'ssh.host_keys',
    summary: "Returns this host's own SSH keys, by type.",
    parameters: {
      keydir: optional(text, 'The folder that holds them.', '/etc/ssh'),
      private: optional(flag, 'Whether the private keys are included.', true),
      certs: optional(flag, 'Whether certificates are included.', true),
    },
    run(args) {
      const keys = dict();
      for (const file of readdirSync(args.keydir).sort()) {
        const [, type, ending = ''] = /^ssh_host_(.+)_key((?:-cert)?\.pub)?$/.exec(file) ?? [];
        const isWanted = ending === '' ? args.private : ending === '.pub' || args.certs;
        if (type && isWanted) keys.set(type + ending, readSystemFile(join(args.keydir, file)) ?? '');
      }
      return keys;
    },
  }),
];
