import { BrineError, dict } from '@brine/core';
import { alreadyRight, defineState, flag, integer, optional, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Plan, ValueType } from '@brine/functions';
import { unlessInstalled } from '../host/act';
import type { AnyContext } from '../host/context';
import { orBlank } from '../user/types';
import { KeyFile } from './key-file';
import { fingerprint_hash_type, hasFingerprint, keyType } from './keys';
import { describeKeys, hashName, keyOnLine, keysOf, knownName, parseHostLine, scan, USUAL_PORT } from './known-hosts';
import type { HostKey, Server } from './known-hosts';

// ssh-keyscan would take a comma or a slash for many hosts.
const oneHost: ValueType<string> = {
  label: "one host's name or address",
  read(value) {
    const name = text.read(value);
    return name !== undefined && /^[\w[:][\w.:%[\]-]*$/.test(name) ? name : undefined;
  },
};

export const serverName = required(oneHost, "The server's name or address.");

export const placeParameters = {
  user: optional(text, "The user whose file it is. By default it is the system's."),
  config: optional(
    text,
    "The file. By default it is .ssh/known_hosts in the user's home, or /etc/ssh/ssh_known_hosts.",
  ),
  port: optional(integer, "The server's port.", USUAL_PORT),
};

export const trustParameters = {
  fingerprint: optional(text, "The fingerprint that the server's key must have, as hex with colons or as SHA256:..."),
  key: optional(
    text,
    'The public key itself, so that the server is not asked. It needs enc, and wins over fingerprint.',
  ),
  enc: optional(orBlank(keyType), 'The type of key. By default, every type that the server offers.'),
  hash_known_hosts: optional(flag, 'Whether the name is written as a hash.', true),
  timeout: optional(integer, 'Seconds to wait for the server.', 5),
  fingerprint_hash_type,
};

type Place = Arguments<typeof placeParameters> & Server;
type Trust = Arguments<typeof trustParameters> & Server;

export function knownHostsFile(
  { user, config }: Arguments<typeof placeParameters>,
  context: AnyContext,
): Promise<KeyFile> {
  const usual = user ? '.ssh/known_hosts' : '/etc/ssh/ssh_known_hosts';
  return KeyFile.find(config === undefined || config === '' ? usual : config, user === '' ? undefined : user, context);
}

/** Whether a key is one that is asked for. */
export function isAskedFor(
  entry: HostKey,
  asked: Pick<Trust, 'key' | 'fingerprint' | 'enc' | 'fingerprint_hash_type'>,
): boolean {
  if (asked.key) return entry.key === asked.key.trim();
  if (asked.fingerprint) return hasFingerprint(entry.key, asked.fingerprint, asked.fingerprint_hash_type);
  return !asked.enc || familyOf(entry.enc) === familyOf(asked.enc);
}

/** What ssh-keyscan tells apart. */
function familyOf(enc: string): string {
  return enc.replace(/-nistp\d+/, '').replace(/^rsa-sha2-\d+/, 'ssh-rsa');
}

export async function planKnownHost(args: Place & Trust, context: AnyContext): Promise<Plan> {
  const { hostname, fingerprint_hash_type: hashType } = args;
  const file = await knownHostsFile(args, context);
  const stored = keysOf(args, file.lines);
  const right = `${hostname} is already known`;
  // To ask a known server again would mean trusting whoever answers in its name.
  if (stored.some((entry) => isAskedFor(entry, args))) return alreadyRight(right);

  const old = describeKeys(stored, hashType);
  const comments = {
    right,
    pending: `The key of ${hostname} would be saved`,
    done: `The key of ${hostname} was saved`,
  };
  const blind = args.key
    ? undefined
    : unlessInstalled('ssh-keyscan', { comment: comments.pending, changes: dict({ old, new: null }) });
  if (blind) return blind;
  const keys = args.key ? [givenKey(args.key.trim(), args)] : await offeredKeys(args);
  const name = knownName(args);
  const types = new Set(keys.map(({ enc }) => enc));
  const kept = file.lines.filter((line) => !types.has(keyOnLine(line, name)?.enc ?? ''));
  const added = keys.map(({ enc, key }) => `${args.hash_known_hosts ? hashName(name) : name} ${enc} ${key}`);
  const changes = dict({ old, new: describeKeys(keys, hashType) });
  return file.plan({ lines: [...kept, ...added], isSalted: args.hash_known_hosts, changes, comments });
}

function givenKey(key: string, args: Trust): HostKey {
  if (!args.enc) throw new BrineError('key needs enc, which says its type');
  const entry = parseHostLine(`${knownName(args)} ${args.enc} ${key}`);
  if (entry?.key !== key) throw new BrineError('key must be the Base64 of a public key, with no type or comment');
  return entry;
}

/** A fingerprint vouches for one key, so the server's others are left out. */
async function offeredKeys(args: Trust): Promise<HostKey[]> {
  const offered = await scan(args, args.enc ?? undefined, args.timeout);
  if (offered.length === 0)
    throw new BrineError(`${knownName(args)} did not answer with a key within ${args.timeout} seconds`);
  const keys = offered.filter((entry) => isAskedFor(entry, args));
  if (keys.length > 0) return keys;
  throw new BrineError(`No key of ${knownName(args)} has that fingerprint, taken with ${args.fingerprint_hash_type}`);
}

export async function planUnknownHost(args: Place, context: AnyContext): Promise<Plan> {
  const file = await knownHostsFile(args, context);
  const old = describeKeys(keysOf(args, file.lines), 'sha256');
  const name = knownName(args);
  return file.plan({
    lines: file.lines.filter((line) => !keyOnLine(line, name)),
    changes: old ? dict({ old, new: null }) : dict(),
    comments: {
      right: 'Host is already absent',
      pending: `The key of ${name} would be removed`,
      done: `The key of ${name} was removed`,
    },
  });
}

export const knownHostStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'ssh_known_hosts.present',
    summary: "Keeps a server's key in a known_hosts file.",
    parameters: { name: serverName, ...placeParameters, ...trustParameters },
    plan: (args, context) => planKnownHost({ ...args, hostname: args.name }, context),
  }),
  defineState({
    name: 'ssh_known_hosts.absent',
    summary: "Keeps a server's keys out of a known_hosts file.",
    parameters: { name: serverName, ...placeParameters },
    plan: (args, context) => planUnknownHost({ ...args, hostname: args.name }, context),
  }),
];
