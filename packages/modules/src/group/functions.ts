import { BrineError, dict } from '@brine/core';
import {
  defineHost,
  defineQuery,
  flag,
  optional,
  required,
  text,
  type HostContext,
  type HostFunction,
} from '@brine/functions';
import { Accounts } from '../host/accounts';
import { carryOut } from '../user/functions';
import { accountName, accountNumber, several } from '../user/types';
import { describeGroup, planGroup, planGroupRemoval, type GroupWishes } from './plans';
import { groupParameters } from './states';

const refuses = ['root'];
const { name, non_unique, local } = groupParameters;
const username = required(accountName, 'The name of the user.');

async function accountsWith(group: string): Promise<Accounts> {
  const accounts = new Accounts();
  if (!(await accounts.group(group))) throw new BrineError(`Group '${group}' does not exist`);
  return accounts;
}

async function changeGroup(wishes: GroupWishes, context: HostContext): Promise<true> {
  return carryOut(await planGroup(wishes, await accountsWith(wishes.name), context), context);
}

export const groupFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'group.info',
    summary: "Returns a group's number and members, which is empty when there is no such group.",
    parameters: { name: required(text, 'The name of the group.') },
    refuses,
    async run(args) {
      const group = await new Accounts().group(args.name);
      return group ? describeGroup(group) : dict();
    },
  }),
  defineQuery({
    name: 'group.getent',
    summary: 'Returns every group that the name service lists.',
    parameters: { refresh: optional(flag, 'Has no effect, since the answer is always fresh.') },
    refuses,
    run: async () => (await new Accounts().groups()).map(describeGroup),
  }),
  defineHost({
    name: 'group.add',
    summary: 'Makes a group.',
    parameters: groupParameters,
    refuses,
    async run(args, context) {
      const accounts = new Accounts();
      if (await accounts.group(args.name)) throw new BrineError(`Group '${args.name}' already exists`);
      return carryOut(await planGroup(args, accounts, context), context);
    },
  }),
  defineHost({
    name: 'group.delete',
    summary: 'Removes a group.',
    parameters: { name, local },
    refuses,
    run: async (args, context) =>
      carryOut(await planGroupRemoval(args.name, await accountsWith(args.name), context), context),
  }),
  defineHost({
    name: 'group.chgid',
    summary: "Changes a group's number.",
    parameters: { name, gid: required(accountNumber, 'The new number.'), non_unique },
    refuses,
    run: changeGroup,
  }),
  defineHost({
    name: 'group.adduser',
    summary: 'Makes a user a member of a group.',
    parameters: { name, username },
    refuses,
    run: (args, context) => changeGroup({ name: args.name, addusers: [args.username] }, context),
  }),
  defineHost({
    name: 'group.deluser',
    summary: 'Takes a user out of a group.',
    parameters: { name, username },
    refuses,
    run: (args, context) => changeGroup({ name: args.name, delusers: [args.username] }, context),
  }),
  defineHost({
    name: 'group.members',
    summary: "Replaces a group's members.",
    parameters: { name, members_list: required(several(accountName), 'The users.') },
    refuses,
    run: (args, context) => changeGroup({ name: args.name, members: args.members_list }, context),
  }),
];
