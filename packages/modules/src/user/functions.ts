import { BrineError, dict } from '@brine/core';
import { defineHost, defineQuery, flag, optional, required, text } from '@brine/functions';
import type { HostContext, HostFunction, Plan } from '@brine/functions';
import { applyNow } from '../file/edit';
import { Accounts, membershipsIn, type User } from '../host/accounts';
import { act } from '../host/act';
import { describeUser, GECOS_FIELDS, sortedNames, type Wishes } from './account';
import { planNewUser } from './create';
import { accountParameters, local, userName as name } from './parameters';
import { planUserRemoval } from './remove';
import { ShadowFile } from './shadow';
import { force, purge } from './states';
import { accountName, accountNumber, gecosField, groupKey, lastGecosField, pathField, several } from './types';
import { planUserUpdate } from './update';

const refuses = ['root'];
const anyName = required(text, 'The name of the user.');

async function groupNames(user: User, accounts: Accounts): Promise<string[]> {
  const groups = await Promise.all((await accounts.groupsOf(user)).map((gid) => accounts.group(gid)));
  return sortedNames(groups.map((group) => group?.name));
}

async function existingUser(key: string, accounts: Accounts): Promise<User> {
  const user = await accounts.user(key);
  if (!user) throw new BrineError(`User '${key}' does not exist`);
  return user;
}

/** True, as Salt's functions answer. A failure is an error that says why. */
export async function carryOut(plan: Plan, context: HostContext): Promise<true> {
  await applyNow(plan, context);
  return true;
}

export async function changeUser(wishes: Wishes, context: HostContext): Promise<true> {
  const records = { accounts: new Accounts(), shadow: new ShadowFile() };
  const user = await existingUser(wishes.name, records.accounts);
  return carryOut(await planUserUpdate(user, wishes, records, context), context);
}

const queries: readonly HostFunction[] = [
  defineQuery({
    name: 'user.info',
    summary: "Returns a user's account, which is empty when there is no such user.",
    parameters: { name: anyName },
    refuses,
    async run(args) {
      const accounts = new Accounts();
      const user = await accounts.user(args.name);
      return user ? describeUser(user, await groupNames(user, accounts)) : dict();
    },
  }),
  defineQuery({
    name: 'user.getent',
    summary: 'Returns the account of every user that the name service lists.',
    parameters: { refresh: optional(flag, 'Has no effect, since the answer is always fresh.') },
    refuses,
    async run() {
      const accounts = new Accounts();
      const groups = await accounts.groups();
      const memberships = membershipsIn(groups);
      const names = new Map(groups.toReversed().map((group) => [group.gid, group.name]));
      const groupsOf = (user: User): string[] =>
        sortedNames([names.get(user.gid), ...(memberships.get(user.name) ?? [])]);
      return (await accounts.users()).map((user) => describeUser(user, groupsOf(user)));
    },
  }),
  defineQuery({
    name: 'user.list_users',
    summary: 'Lists the names of all users.',
    parameters: {},
    refuses,
    run: async () => sortedNames((await new Accounts().users()).map((user) => user.name)),
  }),
  defineQuery({
    name: 'user.list_groups',
    summary: "Lists the names of a user's groups.",
    parameters: { name: anyName },
    async run(args) {
      const accounts = new Accounts();
      const user = await accounts.user(args.name);
      return user ? groupNames(user, accounts) : [];
    },
  }),
  defineQuery({
    name: 'user.primary_group',
    summary: "Returns the name of a user's primary group.",
    parameters: { name: anyName },
    async run(args) {
      const accounts = new Accounts();
      const { gid } = await existingUser(args.name, accounts);
      return (await accounts.group(gid))?.name ?? String(gid);
    },
  }),
];

const lifecycle: readonly HostFunction[] = [
  defineHost({
    name: 'user.add',
    summary: 'Makes a user.',
    parameters: accountParameters,
    refuses,
    async run(args, context) {
      const accounts = new Accounts();
      if (await accounts.user(args.name)) throw new BrineError(`User '${args.name}' already exists`);
      return carryOut(await planNewUser(args, accounts, context), context);
    },
  }),
  defineHost({
    name: 'user.delete',
    summary: 'Removes a user.',
    parameters: { name, remove: purge, force, local },
    refuses,
    async run(args, context) {
      const accounts = new Accounts();
      await existingUser(args.name, accounts);
      return carryOut(await planUserRemoval({ ...args, purge: args.remove }, accounts, context), context);
    },
  }),
  defineHost({
    name: 'user.rename',
    summary: "Changes a user's name. The home folder and the groups keep theirs.",
    parameters: { name, new_name: required(accountName, 'The new name.') },
    refuses,
    async run(args, context) {
      await act('usermod', ['-l', args.new_name, '--', args.name], context);
      return true;
    },
  }),
];

const changers: readonly HostFunction[] = [
  defineHost({
    name: 'user.chuid',
    summary: "Changes a user's number.",
    parameters: { name, uid: required(accountNumber, 'The new number.') },
    refuses,
    run: (args, context) => changeUser({ ...args, allow_uid_change: true }, context),
  }),
  defineHost({
    name: 'user.chgid',
    summary: "Changes a user's primary group.",
    parameters: { name, gid: required(groupKey, 'The group, by name or number.') },
    refuses,
    run: (args, context) => changeUser({ ...args, allow_gid_change: true }, context),
  }),
  defineHost({
    name: 'user.chshell',
    summary: "Changes a user's login shell.",
    parameters: { name, shell: required(pathField, 'The shell.') },
    refuses,
    run: changeUser,
  }),
  defineHost({
    name: 'user.chhome',
    summary: "Changes a user's home folder.",
    parameters: {
      name,
      home: required(pathField, 'The folder.'),
      persist: optional(flag, 'Whether the files move there.', false),
    },
    refuses,
    run: changeUser,
  }),
  defineHost({
    name: 'user.chgroups',
    summary: "Changes a user's groups.",
    parameters: {
      name,
      groups: required(several(groupKey), 'The groups.'),
      append: optional(flag, 'Whether the user stays in other groups.', false),
    },
    refuses,
    run: (args, context) => changeUser({ ...args, remove_groups: !args.append }, context),
  }),
  ...GECOS_FIELDS.map((field) =>
    defineHost({
      name: `user.ch${field}`,
      summary: `Changes the field '${field}' of a user's comment.`,
      parameters: { name, [field]: required(field === 'other' ? lastGecosField : gecosField, 'The new value.') },
      refuses,
      run: changeUser,
    }),
  ),
];

export const userFunctions: readonly HostFunction[] = [...queries, ...lifecycle, ...changers];
