import { dict, type Dict } from '@brine/core';
import { defineHost, defineQuery, either, listOf, optional, required, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { applyNow } from '../file/edit';
import { Accounts } from '../host/accounts';
import { keyParameters, keysAt } from './auth-states';
import { bareKey, keyFrom, parseKeyLine, reviseKeys, type AuthorizedKey, type Revised } from './authorized-keys';
import { KeyFile } from './key-file';
import { fingerprintOf } from './keys';

const { user, enc, comment, options, config, fingerprint_hash_type } = keyParameters;
const key = required(text, 'The public key.');
const oneKey = { user, key, enc, comment, options, config, fingerprint_hash_type };
const manyKeys = {
  user,
  source: required(text, 'The address of a file of keys, one on each line.'),
  config,
  saltenv: optional(text, 'The environment of the source.'),
  fingerprint_hash_type,
};

interface Place {
  readonly user: string;
  readonly config: string;
}

const fileAt = (place: Place, context: HostContext): Promise<KeyFile> =>
  KeyFile.find(place.config, place.user, context);
const sourced = (args: { source: string; saltenv: string | undefined }, context: HostContext) =>
  keysAt(args.source, { ...context, saltenv: args.saltenv ?? context.saltenv });

function describe({ lines }: KeyFile, hashType: string): Dict {
  const entries = lines.flatMap((line) => parseKeyLine(line) ?? []);
  const fieldsOf = ({ key: base64, ...entry }: AuthorizedKey): Dict =>
    dict({
      enc: entry.enc,
      comment: entry.comment,
      options: [...entry.options],
      fingerprint: fingerprintOf(base64, hashType),
    });
  return new Map(entries.map((entry) => [entry.key, fieldsOf(entry)]));
}

function statusOf(entry: AuthorizedKey, { added, updated }: Revised): string {
  if (added.includes(entry.key)) return 'add';
  return updated.includes(entry.key) ? 'update' : 'exists';
}

async function save(file: KeyFile, { lines, added, updated, removed }: Revised, context: HostContext): Promise<void> {
  const changes = new Map([...added, ...updated, ...removed].map((each) => [each, true]));
  await applyNow(file.plan({ lines, changes, comments: { right: '', pending: '', done: '' } }), context);
}

async function add(keys: AuthorizedKey[], place: Place, context: HostContext): Promise<string> {
  const file = await fileAt(place, context);
  const revised = reviseKeys(file.lines, keys);
  await save(file, revised, context);
  if (revised.updated.length > 0) return 'replace';
  return revised.added.length > 0 ? 'new' : 'no change';
}

async function remove(keys: readonly { key: string }[], place: Place, context: HostContext): Promise<string> {
  const file = await fileAt(place, context);
  const unwanted = new Set(keys.map((entry) => entry.key));
  const revised = reviseKeys(file.lines, [], (each) => unwanted.has(each));
  await save(file, revised, context);
  return revised.removed.length > 0 ? 'Key removed' : 'Key not present';
}

export const sshAuthFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'ssh.auth_keys',
    summary: "Returns a user's authorized keys, or those of several users by name.",
    parameters: {
      user: optional(either(text, listOf(text)), 'The user or users. By default, all.'),
      config,
      fingerprint_hash_type,
    },
    async run(args, context) {
      const keysOf = async (name: string): Promise<Dict> =>
        describe(await KeyFile.find(args.config, name, context), args.fingerprint_hash_type);
      if (typeof args.user === 'string') return keysOf(args.user);
      const all = dict();
      for (const name of args.user ?? (await new Accounts().users()).map((each) => each.name)) {
        const keys = await keysOf(name);
        if (keys.size > 0) all.set(name, keys);
      }
      return all;
    },
  }),
  defineQuery({
    name: 'ssh.check_key',
    summary: "Tells whether a user's key is as given: exists, update or add.",
    parameters: oneKey,
    async run(args, context) {
      const entry = keyFrom(args.key, args);
      return statusOf(entry, reviseKeys((await fileAt(args, context)).lines, [entry]));
    },
  }),
  defineQuery({
    name: 'ssh.check_key_file',
    summary: 'Tells for each key of a file whether a user has it: exists, update or add.',
    parameters: manyKeys,
    async run(args, context) {
      const keys = await sourced(args, context);
      const revised = reviseKeys((await fileAt(args, context)).lines, keys);
      return new Map(keys.map((entry) => [entry.key, statusOf(entry, revised)]));
    },
  }),
  defineHost({
    name: 'ssh.set_auth_key',
    summary: "Puts a key in a user's authorized_keys, and answers new, replace or no change.",
    parameters: oneKey,
    run: (args, context) => add([keyFrom(args.key, args)], args, context),
  }),
  defineHost({
    name: 'ssh.set_auth_key_from_file',
    summary: "Puts the keys of a file in a user's authorized_keys.",
    parameters: manyKeys,
    run: async (args, context) => add(await sourced(args, context), args, context),
  }),
  defineHost({
    name: 'ssh.rm_auth_key',
    summary: "Takes a key out of a user's authorized_keys.",
    parameters: { user, key, config, fingerprint_hash_type },
    run: (args, context) => remove([{ key: bareKey(args.key) }], args, context),
  }),
  defineHost({
    name: 'ssh.rm_auth_key_from_file',
    summary: "Takes the keys of a file out of a user's authorized_keys.",
    parameters: manyKeys,
    run: async (args, context) => remove(await sourced(args, context), args, context),
  }),
];
