import { defineState, flag, optional, type DeclaredStateFunction } from '@brine/functions';
import { Accounts } from '../host/accounts';
import { planNewUser } from './create';
import { accountParameters, local, passwordParameters, unused, userName } from './parameters';
import { planUserRemoval } from './remove';
import { ShadowFile } from './shadow';
import { groupKey, several } from './types';
import { planUserUpdate } from './update';

export const force = optional(flag, 'Whether the user is removed even while logged in.', false);
export const purge = optional(flag, 'Whether the home folder and the mail spool go too.', false);

export const userStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'user.present',
    summary: 'Keeps a user in existence, with the given account, groups and password.',
    parameters: {
      ...accountParameters,
      optional_groups: optional(several(groupKey), 'More groups, each of which counts only if it exists.'),
      remove_groups: optional(flag, 'Whether the user leaves all other groups, if groups are given.', true),
      allow_uid_change: optional(flag, 'Whether the uid of a user who exists may change.', false),
      allow_gid_change: optional(flag, 'Whether the primary group of a user who exists may change.', false),
      ...passwordParameters,
      win_homedrive: unused('Windows'),
      win_profile: unused('Windows'),
      win_logonscript: unused('Windows'),
      win_description: unused('Windows'),
    },
    async plan(args, context) {
      const wishes = { ...args, expire: args.expire === 0 ? null : args.expire };
      const accounts = Accounts.of(context);
      const user = await accounts.user(args.name);
      if (!user) return planNewUser(wishes, accounts, context);
      return planUserUpdate(user, wishes, { accounts, shadow: context.observations.of(ShadowFile) }, context);
    },
  }),
  defineState({
    name: 'user.absent',
    summary: 'Removes a user.',
    parameters: { name: userName, purge, force, local },
    plan: (args, context) => planUserRemoval(args, Accounts.of(context), context),
  }),
];
