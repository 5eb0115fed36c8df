import { dict } from '@brine/core';
import { defineQuery, required, text, type HostFunction } from '@brine/functions';
import { Accounts } from './host/accounts';

export const groupFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'group.info',
    summary: "Returns a group's number and members, which is empty when there is no such group.",
    parameters: { name: required(text, 'The name of the group.') },
    refuses: ['root'],
    async run({ name }) {
      const group = await new Accounts().group(name);
      return dict(group && { name: group.name, passwd: group.password, gid: group.gid, members: group.members });
    },
  }),
];
