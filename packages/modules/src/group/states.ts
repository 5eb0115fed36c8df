import { defineState, flag, optional, required, type DeclaredStateFunction, type PlanContext } from '@brine/functions';
import { Accounts } from '../host/accounts';
import { local } from '../user/parameters';
import { accountName, accountNumber, orBlank, several } from '../user/types';
import { planGroup, planGroupRemoval } from './plans';

export const groupParameters = {
  name: required(accountName, 'The name of the group.'),
  gid: optional(orBlank(accountNumber), 'The number of the group. By default it is the next free one.'),
  system: optional(flag, "Whether a new group's number comes from the range for system accounts.", false),
  non_unique: optional(flag, 'Whether the gid may be one that another group has.', false),
  local,
};

function isMadeEarlier(user: string, { declared, required: requisites, stateId }: PlanContext): boolean {
  const earlier = declared.slice(
    0,
    declared.findIndex(({ id, module }) => id === stateId && module === 'group'),
  );
  return [...earlier, ...requisites()].some(
    ({ module, fun, name }) => module === 'user' && fun === 'present' && name === user,
  );
}

export const groupStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'group.present',
    summary: 'Keeps a group in existence, with the given number and members.',
    parameters: {
      ...groupParameters,
      members: optional(several(accountName), 'All its members. Any other is taken out.'),
      addusers: optional(several(accountName), 'Users who must be members.'),
      delusers: optional(several(accountName), 'Users who must not be members.'),
    },
    plan: (args, context) =>
      planGroup({ ...args, isComing: (user) => isMadeEarlier(user, context) }, Accounts.of(context), context),
  }),
  defineState({
    name: 'group.absent',
    summary: 'Removes a group.',
    parameters: { name: groupParameters.name, local },
    plan: ({ name }, context) => planGroupRemoval(name, Accounts.of(context), context),
  }),
];
