import { dict, type Dict } from '@brine/core';
import { defineState, oneOrMore, optional, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, HostContext, Plan, PlanContext } from '@brine/functions';
import { planWithoutSource } from '../file/awaited-source';
import { findSource, missingSource, readSourceText } from '../file/source';
import { splitLines } from '../file/text-file';
import { bareKey, keyFrom, keysIn, reviseKeys, type AuthorizedKey } from './authorized-keys';
import { KeyFile } from './key-file';
import { fingerprint_hash_type, keyType } from './keys';

export const keyParameters = {
  user: required(text, 'The user who may log in with it.'),
  enc: optional(keyType, 'The type of a key that is given without one.', 'ssh-rsa'),
  comment: optional(text, 'The comment of a key that is given without one.', ''),
  options: optional(oneOrMore(text), 'The options of a key that is given without any, such as no-pty.', []),
  config: optional(
    text,
    "The file, relative to the user's home. %h is that home, and %u the user's name.",
    '.ssh/authorized_keys',
  ),
  fingerprint_hash_type,
};

const parameters = {
  name: required(text, 'The public key, alone or as a whole line of authorized_keys. With source, it is only a label.'),
  ...keyParameters,
  source: optional(text, 'The address of a file of keys, one on each line.', ''),
};

type KeyArguments = Arguments<typeof parameters>;

/** The keys at an address, or undefined when there is no such file. */
async function findKeys(
  address: string,
  options: readonly string[],
  context: HostContext,
): Promise<AuthorizedKey[] | undefined> {
  const source = await findSource(
    [{ address }],
    { saltenv: context.saltenv, skip_verify: true, verify_ssl: true },
    context,
  );
  return source && keysIn(splitLines(await readSourceText(source)), source.path, options);
}

export async function keysAt(address: string, context: HostContext): Promise<AuthorizedKey[]> {
  const keys = await findKeys(address, [], context);
  if (!keys) throw missingSource([{ address }], context.saltenv);
  return keys;
}

/** Plans with the keys of the source, and the user's file. An earlier state may be about to make that source. */
async function withKeys(
  args: KeyArguments,
  context: PlanContext,
  plan: (sourced: AuthorizedKey[], file: KeyFile) => Plan,
): Promise<Plan> {
  const { name, source, user } = args;
  const sourced = source ? await findKeys(source, args.options, context) : [];
  if (sourced) return plan(sourced, await KeyFile.find(args.config, user, context));
  const pending = { comment: `The keys of ${user} would be updated`, changes: new Map([[name, null]]) };
  return planWithoutSource([{ address: source }], context.saltenv, pending);
}

/** What a state's changes call its keys. */
function labelOf({ name, source }: KeyArguments): string {
  return source ? name : bareKey(name);
}

function commentsFor(subject: string, state: string, fate: string) {
  return {
    right: `${subject} is already ${state}`,
    pending: `${subject} would be ${fate}`,
    done: `${subject} was ${fate}`,
  };
}

const each = (keys: readonly string[], fate: string): Dict => new Map(keys.map((key) => [key, fate]));

export const sshAuthStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'ssh_auth.present',
    summary: "Keeps a public key in a user's authorized_keys.",
    parameters,
    plan: (args, context) =>
      withKeys(args, context, (sourced, file) => {
        const label = labelOf(args);
        const keys = args.source ? sourced : [keyFrom(args.name, args)];
        const { lines, added, updated } = reviseKeys(file.lines, keys);
        const isUpdate = updated.length > 0;
        const changes = isUpdate || added.length > 0 ? each([label], isUpdate ? 'Updated' : 'New') : dict();
        const subject = `The authorized host key ${label} for user ${args.user}`;
        return file.plan({ lines, changes, comments: commentsFor(subject, 'present', isUpdate ? 'updated' : 'added') });
      }),
  }),
  defineState({
    name: 'ssh_auth.absent',
    summary: "Keeps a public key out of a user's authorized_keys.",
    parameters,
    plan: (args, context) =>
      withKeys(args, context, (sourced, file) => {
        const label = labelOf(args);
        const unwanted = new Set(args.source ? sourced.map(({ key }) => key) : [label]);
        const { lines, removed } = reviseKeys(file.lines, [], (key) => unwanted.has(key));
        const changes = removed.length > 0 ? each([label], 'Removed') : dict();
        const subject = `The authorized host key ${label} for user ${args.user}`;
        return file.plan({ lines, changes, comments: commentsFor(subject, 'absent', 'removed') });
      }),
  }),
  defineState({
    name: 'ssh_auth.manage',
    summary: "Keeps the given public keys in a user's authorized_keys, and takes out all others.",
    parameters: {
      ...parameters,
      name: required(text, 'A label.'),
      ssh_keys: required(oneOrMore(text), 'The keys, each alone or as a whole line. Those of source count too.'),
    },
    plan: (args, context) =>
      withKeys(args, context, (sourced, file) => {
        const keys = [...args.ssh_keys.map((written) => keyFrom(written, args)), ...sourced];
        const { lines, added, updated, removed } = reviseKeys(file.lines, keys, () => true);
        const changes = new Map([...each(removed, 'Key removed'), ...each(updated, 'Updated'), ...each(added, 'New')]);
        return file.plan({
          lines,
          changes,
          comments: commentsFor(`The list of keys for user ${args.user}`, 'right', 'updated'),
        });
      }),
  }),
];
